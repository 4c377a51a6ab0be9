// Package secrets masks what a policy's patterns call a secret, in text and in JSON values.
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
type Pattern struct{ Name, Regex string }

// A Masker replaces secrets with "[masked NAME]". It is safe for concurrent use.
type Masker struct {
	markers []string // by pattern
	set     func() *pattern.Set
}

const markerStart = "[masked "

// New returns a masker. Where patterns match the same text, the earlier one names it.
func New(patterns []Pattern) (*Masker, error) {
	m := &Masker{}
	var compiled []*pattern.Pattern
	for _, p := range patterns {
		c, err := pattern.Compile(p.Regex)
		if err != nil {
			return nil, fmt.Errorf("secret %s: %w", p.Name, err)
		}
		compiled = append(compiled, c)
		m.markers = append(m.markers, markerStart+p.Name+"]")
	}
	m.set = sync.OnceValue(func() *pattern.Set { return pattern.NewSet(compiled...) })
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
		}
		masked.WriteString(text[done:])
		text = masked.String()
		secrets = m.find(text)
	}
}

// A span is a secret's place in bytes. The match that found it starts at matchStart.
type span struct{ start, end, matchStart, pattern int }

func (m *Masker) find(text string) []span {
	var secrets []span
	for _, match := range m.set().FindAll(text) {
		at := match.Index
		if len(at) > 2 {
			at = at[2:]
		}
		if at[0] < at[1] {
			secrets = append(secrets, span{at[0], at[1], match.Index[0], match.Pattern})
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
