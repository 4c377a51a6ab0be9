package secrets

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A Call is what is known of the call that gave a result.
type Call struct {
	Command string
	Secrets []Secret // those in its input
	Chosen  []string // the patterns for [ChosenResults] that apply, by name
}

// A Result is output as an agent may read it.
type Result struct {
	Output any

	// Issued has each placeholder that was put in: by itself, and with any sentences that it stands in.
	Issued []Placeholder
}

// MaskResult masks output that an agent will read.
//
// A secret is masked wherever else it stands only if it could be nothing else. The password "postgres"
// must not take the name of the database with it.
func (m *Masker) MaskResult(output any, call Call) Result {
	first := *m
	for _, name := range call.Chosen {
		first.chosen = append(first.chosen, m.optional[name])
	}
	if first.chosen != nil {
		first.spoken = map[string]bool{}
		for word := range strings.FieldsFuncSeq(call.Command, separates) {
			first.spoken[word] = true
		}
	}
	masked, found := first.maskNoting(output)
	if distinctive := slices.DeleteFunc(slices.Concat(found, call.Secrets), isOrdinary); len(distinctive) > 0 {
		copies := Masker{markers: m.markers, known: newKnown(distinctive)}
		var more []Secret
		masked, more = copies.maskNoting(masked)
		found = append(found, more...)
	}
	return Result{masked, m.issued(masked, found)}
}

// A result is remembered by at most this many placeholders in sentences.
const maxSentences = 256

func (m *Masker) issued(masked any, found []Secret) []Placeholder {
	if len(found) == 0 {
		return nil
	}
	issued := map[Placeholder]bool{}
	for _, s := range found {
		issued[Placeholder{Text: m.markers[s.pattern]}] = true
	}
	limit := len(issued) + maxSentences
	eachText(masked, func(text string) {
		for p := range Placeholders(text) {
			if p.Sentence != "" && len(issued) < limit && issued[Placeholder{Text: p.Text}] {
				issued[p] = true
			}
		}
	})
	return slices.Collect(maps.Keys(issued))
}

func eachText(v any, visit func(string)) {
	switch v := v.(type) {
	case string:
		visit(v)
	case []any:
		for _, item := range v {
			eachText(item, visit)
		}
	case map[string]any:
		for _, item := range v {
			eachText(item, visit)
		}
	}
}

// isOrdinary reports whether a secret could as well be a word, a number or an identifier such as "oauth2".
func isOrdinary(s Secret) bool {
	const shortestDistinctive = 8
	return len(s.value) < shortestDistinctive || !strings.ContainsFunc(s.value, unicode.IsDigit) || !strings.ContainsFunc(s.value, unicode.IsLetter)
}

func separates(r rune) bool { return !isNamePart(r) && r < unicode.MaxASCII }

// unspoken narrows a span by the words at its ends that the call itself spells out, such as a label before a value.
func (m *Masker) unspoken(text string, s span) span {
	for {
		rest := strings.TrimLeftFunc(text[s.start:s.end], separates)
		word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, joins))]
		if !m.spoken[word] {
			break
		}
		s.start = s.end - len(strings.TrimLeft(rest[len(word):], " \t:="))
	}
	for {
		rest := strings.TrimRightFunc(text[s.start:s.end], separates)
		word := rest[len(strings.TrimRightFunc(rest, joins)):]
		if !m.spoken[word] {
			break
		}
		s.end = s.start + len(strings.TrimRight(rest[:len(rest)-len(word)], " \t"))
	}
	if !strings.ContainsFunc(text[s.start:s.end], joins) {
		s.end = s.start
	}
	return s
}

func joins(r rune) bool { return !separates(r) }
