package pattern

import (
	"slices"
	"strings"
)

// An automaton finds many literals in one pass, ignoring ASCII case (Aho-Corasick, as a full table).
type automaton struct {
	class [256]uint8 // bytes that no literal holds share class 0
	width uint32     // the number of classes
	// next is indexed by state plus class. A state is the offset of its row, with found set if a literal ends there.
	next    []uint32
	ends    [][]literal // by row
	longest int         // of the literals
}

const found = 1 << 31

type literal struct {
	text    string // in lower case
	pattern int
}

func newAutomaton(literals []literal) *automaton {
	a := &automaton{width: 1}
	for _, l := range literals {
		a.longest = max(a.longest, len(l.text))
		for _, b := range []byte(l.text) {
			if a.class[b] == 0 {
				a.class[b] = uint8(a.width)
				a.width++
			}
		}
	}
	copy(a.class['A':'Z'+1], a.class['a':])
	states := countPrefixes(literals)
	a.next, a.ends = make([]uint32, a.width, states*int(a.width)), make([][]literal, 1, states)
	for _, l := range literals {
		a.insert(l)
	}
	a.link()
	return a
}

// countPrefixes returns how many distinct ones the literals have, with the empty one.
func countPrefixes(literals []literal) int {
	count, previous := 1, ""
	for _, l := range slices.SortedFunc(slices.Values(literals), func(a, b literal) int { return strings.Compare(a.text, b.text) }) {
		shared := 0
		for shared < len(previous) && previous[shared] == l.text[shared] {
			shared++
		}
		count, previous = count+len(l.text)-shared, l.text
	}
	return count
}

func (a *automaton) insert(l literal) {
	var state uint32
	for _, b := range []byte(l.text) {
		edge := state + uint32(a.class[b])
		if a.next[edge] == 0 {
			a.next[edge] = uint32(len(a.next))
			a.next = append(a.next, make([]uint32, a.width)...)
			a.ends = append(a.ends, nil)
		}
		state = a.next[edge]
	}
	a.ends[state/a.width] = append(a.ends[state/a.width], l)
}

// link fills in the missing edges of each state from those of its longest proper suffix, shallowest first.
func (a *automaton) link() {
	type visit struct{ state, suffix uint32 }
	for queue := []visit{{}}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for c := range a.width {
			child, fallback := a.next[v.state+c], a.next[v.suffix+c]
			if v.state == 0 {
				fallback = 0
			}
			if child == 0 {
				a.next[v.state+c] = fallback
				continue
			}
			row := child / a.width
			a.ends[row] = append(a.ends[row], a.ends[(fallback&^found)/a.width]...)
			if len(a.ends[row]) > 0 {
				a.next[v.state+c] |= found
			}
			queue = append(queue, visit{child, fallback &^ found})
		}
	}
}

// A hit is a place where literals end.
type hit struct {
	end   int
	state uint32
}

func (a *automaton) literals(h hit) []literal { return a.ends[h.state/a.width] }

// Each step waits for the table lookup of the one before, so a block is read in four lanes at once.
const (
	laneSize  = 2 << 10
	blockSize = 4 * laneSize
)

// scan appends, in order, the hits that end in the block of text that starts at from.
func (a *automaton) scan(hits []hit, text string, from int) []hit {
	end := min(from+blockSize, len(text))
	// A state depends only on the last few bytes, so a lane needs no more than that run-up.
	if lanes := max(from, a.longest); end-lanes >= 16*a.longest {
		hits = a.scanStraight(hits, text, from, lanes)
		size := (end - lanes) / 4
		hits, from = a.scanLanes(hits, text, lanes, size), lanes+4*size
	}
	return a.scanStraight(hits, text, from, end)
}

func (a *automaton) scanStraight(hits []hit, text string, from, end int) []hit {
	if from == end {
		return hits
	}
	for h := (hit{end: max(from-a.longest, 0)}); h.end < end; h.state &^= found {
		if h = a.advance(text[:end], h); h.state >= found && h.end > from {
			hits = append(hits, hit{h.end, h.state - found})
		}
	}
	return hits
}

// advance reads on until a literal or the text ends. Inlined, its loop would run out of registers.
//
//go:noinline
func (a *automaton) advance(text string, h hit) hit {
	next, class := a.next, &a.class
	for h.end < len(text) && h.state < found {
		h = hit{h.end + 1, next[h.state+uint32(class[text[h.end]])]}
	}
	return h
}

func (a *automaton) scanLanes(hits []hit, text string, from, size int) []hit {
	next, class, earlier := a.next, &a.class, len(hits)
	start, n := from-a.longest, a.longest+size
	t0, t1, t2, t3 := text[start:][:n], text[start+size:][:n], text[start+2*size:][:n], text[start+3*size:][:n]
	var s0, s1, s2, s3 uint32
	for i := range n {
		s0, s1 = next[s0+uint32(class[t0[i]])], next[s1+uint32(class[t1[i]])]
		s2, s3 = next[s2+uint32(class[t2[i]])], next[s3+uint32(class[t3[i]])]
		if s0|s1|s2|s3 < found {
			continue
		}
		for lane, state := range [...]uint32{s0, s1, s2, s3} {
			if state >= found && i >= a.longest {
				hits = append(hits, hit{start + lane*size + i + 1, state - found})
			}
		}
		s0, s1, s2, s3 = s0&^found, s1&^found, s2&^found, s3&^found
	}
	slices.SortFunc(hits[earlier:], func(a, b hit) int { return a.end - b.end })
	return hits
}
