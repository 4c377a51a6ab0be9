// Package secrets masks what a policy's patterns call a secret, in text, in JSON values and in commands.
//
// A pattern knows a secret by its shape or by what stands around it. A copy of the secret may have neither, as when
// a reason quotes one argument. So an event is searched first, with [Masker.In] and [Masker.InScript], and whatever
// is made from it is masked by a masker [Masker.Knowing] the values found.
package secrets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/internal/pattern"
)

// A Pattern describes one kind of secret. If Regex has a group, only group 1 is masked.
type Pattern struct {
	Name, Regex string
	Scope       Scope
}

// A Scope is what a pattern is matched against.
type Scope uint8

// The scopes.
const (
	AnyText       Scope = iota
	Commands            // as [Masker.InScript] writes them out
	ChosenResults       // those for which [Masker.MaskResult] is given the pattern's name
)

// A Masker replaces secrets with placeholders, "[masked NAME]". It is safe for concurrent use.
type Masker struct {
	markers           []string // the placeholders, by pattern
	anyText, commands *search
	optional          map[string]*search

	// These are set on a copy that serves one event.
	known  *known
	chosen []*search
	spoken map[string]bool // the words of the call whose result is masked
	note   func(Secret)    // is told of each secret that is masked
}

// A Secret is a value that a pattern has found.
type Secret struct {
	value   string
	pattern int
}

const markerStart = "[masked "

// New returns a masker. Where patterns match the same text, the earlier one names it.
func New(patterns []Pattern) (*Masker, error) {
	m := &Masker{anyText: newSearch(), commands: newSearch(), optional: map[string]*search{}}
	for i, p := range patterns {
		compiled, err := pattern.Compile(p.Regex)
		if err != nil {
			return nil, fmt.Errorf("secret %s: %w", p.Name, err)
		}
		s := m.anyText
		switch p.Scope {
		case Commands:
			s = m.commands
		case ChosenResults:
			s = newSearch()
			m.optional[p.Name] = s
		}
		s.patterns, s.numbers = append(s.patterns, compiled), append(s.numbers, i)
		m.markers = append(m.markers, markerStart+p.Name+"]")
	}
	return m, nil
}

// Mask returns text with its secrets masked, and whether it had any. Masking twice changes nothing more.
func (m *Masker) Mask(text string) (string, bool) { return m.mask(text, m.find(text)) }

// Text can be built so that each masking reveals one more secret. After this many, all of it is masked.
const maxRounds = 8

// mask replaces the secrets, and then any that only show once their neighbours are gone.
func (m *Masker) mask(text string, secrets []span) (string, bool) {
	for round := 0; ; round++ {
		secrets = m.outsideMarkers(text, merged(secrets))
		if len(secrets) == 0 {
			return text, round > 0
		}
		if round == maxRounds {
			return m.markers[secrets[0].pattern], true
		}
		var masked strings.Builder
		done := 0
		for _, s := range secrets {
			masked.WriteString(text[done:s.start])
			masked.WriteString(m.markers[s.pattern])
			done = s.end
			if m.note != nil {
				m.note(Secret{text[s.start:s.end], s.pattern})
			}
		}
		masked.WriteString(text[done:])
		text = masked.String()
		secrets = m.find(text)
	}
}

// A span is a secret's place in bytes. The match that found it starts at matchStart.
type span struct{ start, end, matchStart, pattern int }

func (m *Masker) find(text string) []span {
	secrets := append(m.anyText.find(text), m.known.find(text)...)
	for _, s := range m.chosen {
		for _, found := range s.find(text) {
			if found = m.unspoken(text, found); found.end-found.start >= shortestSecret {
				secrets = append(secrets, found)
			}
		}
	}
	return secrets
}

// A search is the patterns that are matched together. A nil one finds nothing.
type search struct {
	patterns []*pattern.Pattern
	numbers  []int // among the masker's patterns
	set      func() *pattern.Set
}

func newSearch() *search {
	s := &search{}
	s.set = sync.OnceValue(func() *pattern.Set { return pattern.NewSet(s.patterns...) })
	return s
}

func (s *search) find(text string) (secrets []span) {
	if s == nil {
		return nil
	}
	for _, match := range s.set().FindAll(text) {
		at := match.Index
		if len(at) > 2 {
			at = at[2:]
		}
		if at[0] < at[1] {
			secrets = append(secrets, span{at[0], at[1], match.Index[0], s.numbers[match.Pattern]})
		}
	}
	return secrets
}

// merged sorts spans and joins those that overlap.
func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, a.pattern-b.pattern) })
	joined := spans[:0]
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.start < joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// outsideMarkers cuts from sorted spans whatever is already a marker.
func (m *Masker) outsideMarkers(text string, spans []span) []span {
	if len(spans) == 0 {
		return nil
	}
	var kept []span
	start, end := m.nextMarker(text, 0)
	for _, s := range spans {
		for s.start < s.end {
			if end <= s.start {
				start, end = m.nextMarker(text, end)
				continue
			}
			if s.start < start {
				kept = append(kept, span{s.start, min(s.end, start), s.matchStart, s.pattern})
			}
			s.start = end
		}
	}
	return kept
}

// nextMarker finds the first marker at or after from, or else an empty one at the end.
// Only this masker's own names count, or a secret could hide in brackets.
func (m *Masker) nextMarker(text string, from int) (start, end int) {
	for {
		i := strings.Index(text[from:], markerStart)
		if i < 0 {
			return len(text), len(text)
		}
		from += i
		for _, marker := range m.markers {
			if strings.HasPrefix(text[from:], marker) {
				return from, from + len(marker)
			}
		}
		from += len(markerStart)
	}
}
