package pattern

import (
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

// A Set searches for several patterns in one pass. It is safe for concurrent use.
//
// An automaton finds their literals. A match can hold only bytes of its pattern's alphabet, so it lies within
// the stretch of those bytes around a literal, and only that stretch is searched.
type Set struct {
	members   []member
	automaton *automaton
	unguarded []int // the patterns that need no literal
}

type member struct {
	*Pattern
	alphabet alphabet
	// probe must match from where a literal starts. It rejects most literals within a few bytes.
	probe func() *sieve
	whole func() *sieve
}

// NewSet returns a set of the patterns, which keep their positions.
func NewSet(patterns ...*Pattern) *Set {
	s := &Set{members: make([]member, len(patterns))}
	var literals []literal
	for i, p := range patterns {
		m := &s.members[i]
		m.Pattern = p
		m.alphabet.add(p.tree)
		n := p.folded()
		for _, text := range n.texts {
			literals = append(literals, literal{text, i})
		}
		if n.texts == nil {
			s.unguarded = append(s.unguarded, i)
		} else {
			literals = append(literals, literal{longS, i}, literal{kelvinSign, i})
		}
		m.whole = sync.OnceValue(func() *sieve { return newSieve(p.tree) })
		m.probe = sync.OnceValue(func() *sieve {
			tails := &syntax.Regexp{Op: syntax.OpAlternate}
			for _, tail := range n.tails {
				tails.Sub = append(tails.Sub, &syntax.Regexp{Op: syntax.OpConcat, Sub: tail})
			}
			return newSieve(tails)
		})
	}
	s.automaton = newAutomaton(literals)
	return s
}

// A Match is one match of one of a set's patterns.
type Match struct {
	Pattern int
	Index   []int // as from [regexp.Regexp.FindStringSubmatchIndex]
}

// FindAll returns each pattern's successive matches, as [regexp.Regexp.FindAllStringSubmatchIndex] does.
func (s *Set) FindAll(text string) []Match {
	var matches []Match
	s.candidates(text, func(pattern, start, end int) bool {
		for _, index := range s.members[pattern].findAll(text[start:end]) {
			matches = append(matches, Match{pattern, shifted(index, start)})
		}
		return true
	})
	return matches
}

func shifted(index []int, by int) []int {
	for i := range index {
		if index[i] >= 0 {
			index[i] += by
		}
	}
	return index
}

// findAll runs the regular expression, which is slow, only on what the sieve passes.
func (m *member) findAll(text string) (all [][]int) {
	if mayBeEmpty := m.whole().start.accepts; mayBeEmpty || m.atStart() == nil || m.afterOne() == nil {
		return m.regexp().FindAllStringSubmatchIndex(text, -1)
	}
	whole, r := m.whole(), newReading(len(text))
	for at := 0; at < len(text); {
		length := whole.reach(text[at:], &r)
		if r.gaveUp() {
			return m.regexp().FindAllStringSubmatchIndex(text, -1)
		}
		if index := m.matchAt(text, at, length); index != nil {
			all, at = append(all, index), index[1]
		} else {
			_, width := utf8.DecodeRuneInString(text[at:])
			at += width
		}
	}
	return all
}

// matchAt returns the match that starts at a place, given that it is no longer than length.
func (m *member) matchAt(text string, at, length int) []int {
	if length < 0 {
		return nil
	}
	// One more byte on each side lets \b, ^ and $ see the truth.
	end := min(at+length+1, len(text))
	if at == 0 {
		return m.atStart().FindStringSubmatchIndex(text[:end])
	}
	index := shifted(m.afterOne().FindStringSubmatchIndex(text[at-1:end]), at-1)
	if index != nil {
		index[0] = at
	}
	return index
}

// HoldsLiteral reports whether text holds a literal that one of the patterns needs, or one needs none.
func (s *Set) HoldsLiteral(text string) bool {
	return s.unguarded != nil || len(s.automaton.scanStraight(nil, text, 0, len(text))) > 0
}

func (s *Set) matches(text string) (matched bool) {
	s.candidates(text, func(pattern, start, end int) bool {
		matched = s.members[pattern].regexp().MatchString(text[start:end])
		return !matched
	})
	return matched
}

// A stretch is where one pattern's latest literal was found.
type stretch struct {
	pattern, start, end int
	probed              reading
	searched            bool
}

// candidates calls search, until it returns false, with each part of text that may hold a pattern's matches.
func (s *Set) candidates(text string, search func(pattern, start, end int) bool) {
	for _, pattern := range s.unguarded {
		if !search(pattern, 0, len(text)) {
			return
		}
	}
	hits, stretches := make([]hit, 0, 16), make([]stretch, 0, 4)
	for block := 0; block < len(text); block += blockSize {
		hits = s.automaton.scan(hits[:0], text, block)
		for _, h := range hits {
			for _, l := range s.automaton.literals(h) {
				i := slices.IndexFunc(stretches, func(s stretch) bool { return s.pattern == l.pattern })
				if i < 0 {
					i, stretches = len(stretches), append(stretches, stretch{pattern: l.pattern})
				}
				// One more byte on each side lets \b, ^ and $ see the truth, and no match can take it in.
				near := &stretches[i]
				if s.members[l.pattern].suspects(text, l.text, h.end, near) && !search(l.pattern, max(near.start-1, 0), min(near.end+1, len(text))) {
					return
				}
			}
		}
	}
}

// suspects moves near to the stretch around a literal, and reports whether that now has to be searched.
func (m *member) suspects(text, literal string, end int, near *stretch) bool {
	if !m.alphabet[text[end-1]] {
		return false // the literal in a case that the pattern does not take
	}
	if end > near.end {
		*near = stretch{pattern: near.pattern}
		near.start, near.end = m.alphabet.around(text, end-1)
		near.probed = newReading(near.end - near.start)
	}
	start := end - len(literal)
	if near.searched || start < near.start {
		return false
	}
	near.searched = literal == longS || literal == kelvinSign ||
		m.probe().reach(text[start:near.end], &near.probed) >= 0 || near.probed.gaveUp()
	return near.searched
}
