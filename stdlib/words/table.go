package words

import (
	"slices"
	"strings"
)

// A table is an automaton that recognises the first word of each phrase. It takes no branch on a
// word that is not one of them, which makes it several times faster than splitting and looking up.
type table struct {
	class  [256]uint8
	width  uint32     // the number of classes
	next   []uint32   // by state plus class. A state is the offset of its row
	starts [][]phrase // by row: the phrases that may start with the word that led there
}

// The classes that every table has. Each byte of a listed word gets one more.
const (
	gapByte = iota
	backslashByte
	letterByte
	trailingByte // of a UTF-8 sequence
	fixedClasses
)

// The rows that every table has.
const (
	inGap = iota
	afterBackslash
	inOtherWord
	fixedRows
)

// found is set in next where a gap ends a listed word.
const found = 1 << 31

func newTable(phrases []phrase) *table {
	t := &table{width: fixedClasses}
	t.classify(phrases)
	for range fixedRows {
		t.addRow(inOtherWord * t.width)
	}
	// A row inherits from the wildcards above it, so those come first, shortest first.
	phrases = slices.Clone(phrases)
	slices.SortStableFunc(phrases, func(a, b phrase) int {
		return len(strings.TrimSuffix(a.words[0], "*")) - len(strings.TrimSuffix(b.words[0], "*"))
	})
	within := map[uint32]bool{inOtherWord * t.width: true} // rows that stand for the rest of any word
	for _, p := range phrases {
		t.insert(p, within)
	}
	for row, starts := range t.starts {
		if starts != nil {
			t.next[uint32(row)*t.width+gapByte] |= found
			t.next[uint32(row)*t.width+backslashByte] |= found
		}
	}
	gap, escape := t.next[:t.width], t.next[afterBackslash*t.width:][:t.width]
	for b := 0x80; b < 0xC0; b++ {
		gap[t.class[b]] = inGap
	}
	copy(escape, gap)
	for _, b := range []byte(escapes) {
		escape[t.class[b]] = inGap
	}
	return t
}

func (t *table) classify(phrases []phrase) {
	for b := range t.class {
		switch {
		case b == '\\':
			t.class[b] = backslashByte
		case isTrailing(byte(b)):
			t.class[b] = trailingByte
		case isLetter(byte(b)):
			t.class[b] = letterByte
		}
	}
	own := func(word string) {
		for _, b := range []byte(word) {
			if t.class[b] == letterByte || t.class[b] == trailingByte {
				t.class[b] = uint8(t.width)
				t.width++
			}
		}
	}
	own(escapes)
	for _, p := range phrases {
		own(p.words[0])
	}
	copy(t.class['A':'Z'+1], t.class['a':])
}

// addRow adds a state from which every letter leads to rest, and which ends the same phrases as rest.
func (t *table) addRow(rest uint32) uint32 {
	state := uint32(len(t.next))
	t.next = append(t.next, inGap, afterBackslash*t.width)
	for range t.width - letterByte {
		t.next = append(t.next, rest)
	}
	t.starts = append(t.starts, nil)
	if rest < state {
		t.starts[state/t.width] = slices.Clone(t.starts[rest/t.width])
	}
	return state
}

func (t *table) insert(p phrase, within map[uint32]bool) {
	stem, open := strings.CutSuffix(p.words[0], "*")
	var state uint32
	for _, b := range []byte(stem) {
		edge := state + uint32(t.class[b])
		if within[t.next[edge]] {
			child := t.addRow(t.next[edge])
			t.next[edge] = child
		}
		state = t.next[edge]
	}
	t.starts[state/t.width] = append(t.starts[state/t.width], p)
	if !open {
		return
	}
	inherited := t.starts[t.next[state+letterByte]/t.width]
	rest := t.addRow(uint32(len(t.next)))
	within[rest] = true
	t.starts[rest/t.width] = append(slices.Clone(inherited), p)
	for class := uint32(letterByte); class < t.width; class++ {
		t.next[state+class] = rest
	}
}

// Each step waits for the one before, so a processor can take steps in several lanes of text for the price of one.
const (
	lanes      = 4
	laneLength = 1024
)

// A hit is where a listed word ends, and the state that it led to.
type hit struct {
	end   int
	state uint32
}

// scan adds to each lane's hits those in the next part of text, from position at, which is not
// within a word. It returns where that part ends.
func (t *table) scan(text string, at int, hits *[lanes][]hit) int {
	var starts [lanes + 1]int
	starts[0] = at
	shortest, length := len(text), min(laneLength, (len(text)-at+lanes-1)/lanes)
	for i := range lanes {
		end := min(starts[i]+length, len(text))
		for end < len(text) && t.class[text[end-1]] != gapByte {
			end++
		}
		starts[i+1], shortest = end, min(shortest, end-starts[i])
	}
	var states [lanes]uint32
	for i := 0; ; i++ {
		if i = t.skip(text, &starts, &states, i, shortest); i == shortest {
			break
		}
		for lane := range lanes {
			states[lane] = t.step(text, starts[lane]+i, states[lane], &hits[lane])
		}
	}
	for lane, state := range states {
		for i := starts[lane] + shortest; i < starts[lane+1]; i++ {
			state = t.step(text, i, state, &hits[lane])
		}
		if t.next[state+gapByte]&found != 0 {
			hits[lane] = append(hits[lane], hit{len(text), state})
		}
	}
	return starts[lanes]
}

// skip advances every lane from offset i up to n, stopping before a step that finds a word.
func (t *table) skip(text string, starts *[lanes + 1]int, states *[lanes]uint32, i, n int) int {
	next, class := t.next, &t.class
	a, b, c, d := text[starts[0]:][:n], text[starts[1]:][:n], text[starts[2]:][:n], text[starts[3]:][:n]
	sa, sb, sc, sd := states[0], states[1], states[2], states[3]
	for ; i < n; i++ {
		na, nb := next[sa+uint32(class[a[i]])], next[sb+uint32(class[b[i]])]
		nc, nd := next[sc+uint32(class[c[i]])], next[sd+uint32(class[d[i]])]
		if (na|nb|nc|nd)&found != 0 {
			break
		}
		sa, sb, sc, sd = na, nb, nc, nd
	}
	*states = [lanes]uint32{sa, sb, sc, sd}
	return i
}

func (t *table) step(text string, at int, state uint32, hits *[]hit) uint32 {
	to := t.next[state+uint32(t.class[text[at]])]
	if to&found != 0 {
		*hits = append(*hits, hit{at, state})
	}
	return to &^ found
}
