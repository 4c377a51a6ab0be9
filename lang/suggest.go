package lang

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const maxSuggestedLength = 200

// Suggest adds the candidate nearest to name, if one is near, to d's message.
// It becomes the fix when d's span is just that name, with or without a colon or quotes.
func (d *Diagnostic) Suggest(name string, candidates []string) *Diagnostic {
	return d.propose(name, Closest(name, candidates), candidates)
}

// SuggestAny is Suggest among a few values, one of which must have been meant. If none is near, it
// takes one that name stands for, then one that shares its text, and then the least far.
func (d *Diagnostic) SuggestAny(name string, values []string, standsFor func(value string) bool) *Diagnostic {
	nearest := Closest(name, values)
	if nearest == "" && len(values) > 0 && len(name) <= maxSuggestedLength {
		distance := func(value string) int {
			a, b := foldName(name), foldName(value)
			switch {
			case standsFor(value):
				return editDistance(a, b)
			case strings.Contains(a, b) || strings.Contains(b, a):
				return editDistance(a, b) + maxSuggestedLength
			}
			return editDistance(a, b) + 2*maxSuggestedLength
		}
		nearest = slices.MinFunc(values, func(a, b string) int { return distance(a) - distance(b) })
	}
	return d.propose(name, nearest, values)
}

func (d *Diagnostic) propose(name, nearest string, candidates []string) *Diagnostic {
	d.candidates = strings.Join(slices.Compact(slices.Sorted(slices.Values(candidates))), "\n")
	if nearest == "" {
		return d
	}
	d.Message += fmt.Sprintf("; did you mean %q?", nearest)
	if before, after, found := strings.Cut(d.Source(), name); found && strings.Trim(before+after, `:"'`) == "" {
		d.Fix = before + nearest + after
	}
	return d
}

// Candidates returns all that Suggest chose among: the names that could stand at d's place.
func (d *Diagnostic) Candidates() []string {
	return strings.FieldsFunc(d.candidates, func(r rune) bool { return r == '\n' })
}

// Closest returns the candidate that name is most likely a misspelling of, or "".
// Case and the choice of "-" or "_" count for nothing; a tie goes to the first in byte order.
func Closest(name string, candidates []string) string {
	if len(name) > maxSuggestedLength {
		return ""
	}
	typed := foldName(name)
	length := utf8.RuneCountInString(typed)
	best, least := "", min(3, length/3)
	for _, candidate := range candidates {
		if extra := utf8.RuneCountInString(candidate) - length; candidate == name || max(extra, -extra) > least {
			continue
		}
		distance := editDistance(typed, foldName(candidate))
		if distance < least || distance == least && (best == "" || candidate < best) {
			best, least = candidate, distance
		}
	}
	return best
}

func foldName(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// editDistance counts two swapped neighbours as one slip.
func editDistance(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && len(a) == len(b) {
		for i := range len(a) - 1 {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[:i] == b[:i] && a[i+2:] == b[i+2:] {
				return 1
			}
		}
	}
	return distance
}
