package pattern

import "strings"

// Up to this many literals, one vectorised search for each beats the automaton.
const searchedOneByOne = 3

// A Finder tells which of many case-sensitive literals a text holds. It is safe for concurrent use.
type Finder struct {
	literals  []string
	automaton *automaton
}

// NewFinder returns a finder of the literals, none of which may be empty.
func NewFinder(literals []string) *Finder {
	f := &Finder{literals: literals}
	if len(literals) > searchedOneByOne {
		folded := make([]literal, len(literals))
		for i, text := range literals {
			lower := []byte(text)
			for j, b := range lower {
				if 'A' <= b && b <= 'Z' {
					lower[j] += 'a' - 'A'
				}
			}
			folded[i] = literal{string(lower), i}
		}
		f.automaton = newAutomaton(folded)
	}
	return f
}

// Find calls found, at least once, with the position in the finder of each literal that text holds.
func (f *Finder) Find(text string, found func(int)) {
	if f.automaton == nil {
		for i, literal := range f.literals {
			if strings.Contains(text, literal) {
				found(i)
			}
		}
		return
	}
	hits := make([]hit, 0, 16)
	for block := 0; block < len(text); block += blockSize {
		hits = f.automaton.scan(hits[:0], text, block)
		for _, h := range hits {
			for _, l := range f.automaton.literals(h) {
				if strings.HasSuffix(text[:h.end], f.literals[l.pattern]) {
					found(l.pattern)
				}
			}
		}
	}
}
