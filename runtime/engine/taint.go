package engine

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/stdlib/taint"
)

// trust records the values in a prompt as the user's own.
func (t *turn) trust() {
	// Out of time it vouches for nothing, which can only make verdicts stricter.
	t.change.Trusted, _ = read(t, len(t.event.Text), func(s *taint.Scanner, text string) []taint.Hash {
		return append(s.Scan(text), s.ScanHosts(text)...)
	}, t.scanner, t.event.Text)
}

// taint records the values that each matching source finds in a result. If the call's input
// is lost, any source might have matched.
func (t *turn) taint(inputLost bool) {
	for _, source := range t.policy.Sources {
		// A source that fails might have matched too.
		if matches := t.frame.Eval(source.When); !inputLost && !t.failed(matches) && !matches.True() {
			continue
		}
		parts := t.taintedParts(source)
		text := strings.Join(parts, "\n")
		if text == "" && source.Text != nil {
			continue
		}
		found := session.Tainted{Values: t.past.Taint.Unseen(source.Name, t.values(source, text))}
		if source.Passages {
			t.addPassages(&found, source, parts)
		}
		if len(found.Values) > 0 || !slices.Contains(t.past.Taint.Sources, source.Name) {
			found.Origin = t.origin(source)
			t.change.Tainted = append(t.change.Tainted, found)
		}
	}
	t.change.Unread = t.change.Unread || t.late()
}

// values returns what a source taints in a text. Once time has run out taint is incomplete, whatever more is found.
func (t *turn) values(source *policy.TaintSource, text string) []taint.Hash {
	if t.late() {
		return nil
	}
	values, err := read(t, len(text), (*taint.Scanner).Scan, t.scanner, text)
	if source.Phrases && err == nil {
		phrases, _ := read(t, len(text), (*taint.Scanner).ScanPhrases, t.scanner, text)
		values = append(values, phrases...)
	}
	return values
}

// addPassages adds the words of each part that the source has not read before. A value marks the part as read.
func (t *turn) addPassages(found *session.Tainted, source *policy.TaintSource, parts []string) {
	added := map[string]bool{}
	for _, part := range parts {
		if t.late() {
			return
		}
		if added[part] {
			continue
		}
		if mark := t.past.Taint.Unseen(source.Name, []taint.Hash{t.scanner.Fingerprint(part)}); len(mark) > 0 {
			added[part] = true
			words, _ := read(t, len(part), (*taint.Scanner).Words, t.scanner, part)
			found.Values, found.Words = append(found.Values, mark...), append(found.Words, words...)
		}
	}
	found.Words = slices.Clone(found.Words) // the session keeps them, so leave no spare room
}

// maxOrigin is how many characters of a source's :origin a session keeps.
const maxOrigin = 64

func (t *turn) origin(source *policy.TaintSource) session.Origin {
	origin := session.Origin{Source: source.Name, Tool: t.storable(t.scope.Call.Tool), Call: t.event.ID}
	if source.Origin != nil {
		if from := t.frame.Eval(source.Origin); !t.failed(from) {
			origin.From = safetext.Cut(t.storable(from.Text()), maxOrigin)
		}
	}
	return origin
}

func (t *turn) taintedParts(source *policy.TaintSource) []string {
	if parts, failure := policy.Texts(t.frame, source.Text, source.Place); !t.failed(failure) && source.Text != nil {
		return parts
	}
	return []string{cellib.Flatten(t.event.Output)}
}
