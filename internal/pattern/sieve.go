package pattern

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// A sieve tells, at one table lookup a byte, how far a match could reach from a given place. It is a deterministic
// automaton, built as it is used. It ignores assertions and takes all characters outside ASCII for one, so it
// passes every match and a little more.
type sieve struct {
	program *syntax.Prog
	start   *state

	mu     sync.Mutex
	states map[string]*state
}

// A state is the instructions that are waiting for a character.
type state struct {
	waiting []uint32
	accepts bool
	next    [utf8.RuneSelf + 1]atomic.Pointer[state]
}

// Some expressions have exponentially many states. Past this many, the sieve gives up on text that needs another.
const maxStates = 1024

func newSieve(re *syntax.Regexp) *sieve {
	program, _ := syntax.Compile(re.Simplify()) // it has no errors to give
	s := &sieve{program: program, states: map[string]*state{}}
	s.start = s.stateOf([]uint32{uint32(program.Start)}) //nolint:gosec // an index
	return s
}

// A reading is a sieve's work on one text, which it is asked about from many places. Each may take it to the end
// of the text, which would be quadratic, so it remembers where it has been in vain and has a budget besides.
type reading struct {
	budget   int // of bytes; negative once the sieve has given up
	deadEnds map[milestone]bool
}

type milestone struct {
	state *state
	left  int // bytes of the text
}

const (
	maxReadings  = 32 // of each byte
	milestoneGap = 64
)

func newReading(length int) reading { return reading{budget: maxReadings * length} }

func (r *reading) gaveUp() bool { return r.budget < 0 }

// reach returns the greatest length that a match at the start of text could have, or -1 if there is none.
// The text must end where it did before in this reading.
func (s *sieve) reach(text string, r *reading) int {
	at, longest, read := s.start, -1, 0
	var passed []milestone // since the last match
	for {
		if at.accepts {
			longest, passed = read, passed[:0]
		}
		if read == len(text) || len(at.waiting) == 0 {
			break
		}
		if here := (milestone{at, len(text) - read}); read > milestoneGap && here.left%milestoneGap == 0 && !at.accepts {
			if r.deadEnds[here] {
				break
			}
			passed = append(passed, here)
		}
		c, width := text[read], 1
		if c >= utf8.RuneSelf {
			_, width = utf8.DecodeRuneInString(text[read:])
			c = utf8.RuneSelf
		}
		next := at.next[c].Load()
		if next == nil {
			if next = s.follow(at, rune(c)); next == nil {
				r.budget = -1
				return -1
			}
		}
		at, read = next, read+width
	}
	for _, here := range passed {
		if r.deadEnds == nil {
			r.deadEnds = map[milestone]bool{}
		}
		r.deadEnds[here] = true
	}
	r.budget -= read
	return longest
}

func (s *sieve) follow(from *state, c rune) *state {
	s.mu.Lock()
	defer s.mu.Unlock()
	var moved []uint32
	for _, pc := range from.waiting {
		if inst := &s.program.Inst[pc]; c < utf8.RuneSelf && inst.MatchRune(c) || c == utf8.RuneSelf && leavesASCII(inst) {
			moved = append(moved, inst.Out)
		}
	}
	next := s.stateOf(moved)
	from.next[c].Store(next)
	return next
}

func leavesASCII(inst *syntax.Inst) bool {
	return slices.ContainsFunc(inst.Rune, func(r rune) bool { return r >= utf8.RuneSelf }) ||
		strings.ContainsFunc(longS+kelvinSign, inst.MatchRune)
}

// stateOf returns the state that the instructions lead to without reading, or nil if there is no room for it.
func (s *sieve) stateOf(todo []uint32) *state {
	var waiting []uint32
	accepts, seen := false, map[uint32]bool{}
	for ; len(todo) > 0; todo = todo[1:] {
		pc := todo[0]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &s.program.Inst[pc]; inst.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstMatch:
			accepts = true
		case syntax.InstFail:
		default:
			waiting = append(waiting, pc)
		}
	}
	slices.Sort(waiting)
	key := fmt.Sprint(accepts, waiting)
	if s.states[key] == nil && len(s.states) < maxStates {
		s.states[key] = &state{waiting: waiting, accepts: accepts}
	}
	return s.states[key]
}
