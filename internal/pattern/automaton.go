package pattern

// An automaton finds many literals in one pass, ignoring ASCII case (Aho-Corasick, as a full table).
type automaton struct {
	class [256]uint8 // bytes that no literal holds share class 0
	width uint32     // the number of classes
	// next is indexed by state plus class. A state is the offset of its row, with found set if a literal ends there.
	next []uint32
	ends [][]literal // by row
}

const found = 1 << 31

type literal struct {
	text    string // in lower case
	pattern int
}

func newAutomaton(literals []literal) *automaton {
	a := &automaton{width: 1, ends: make([][]literal, 1)}
	for _, l := range literals {
		for _, b := range []byte(l.text) {
			if a.class[b] == 0 {
				a.class[b] = uint8(a.width)
				a.width++
			}
		}
	}
	copy(a.class['A':'Z'+1], a.class['a':])
	a.next = make([]uint32, a.width)
	for _, l := range literals {
		a.insert(l)
	}
	a.link()
	return a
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

// advance reads text from position at until a literal ends. It returns the literals that end there, if any.
func (a *automaton) advance(text string, at int, state uint32) (int, uint32, []literal) {
	next, class := a.next, &a.class
	for ; at < len(text); at++ {
		if state = next[state+uint32(class[text[at]])]; state >= found {
			state -= found
			return at + 1, state, a.ends[state/a.width]
		}
	}
	return at, state, nil
}
