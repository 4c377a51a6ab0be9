package runtime

import (
	"math/bits"
	"slices"
)

// A Selector finds, among many conditions, the few that might not be false for an event.
type Selector struct {
	always    []int
	probes    []probe
	triggers  []uint64 // the marks that select anything
	byTrigger [][]int
}

// A probe is a node that sets marks, and the marks without any of which it is not worth running.
type probe struct {
	node  *Node
	after []int
}

// Selector returns a selector with no conditions, for the marks that the graph has so far.
func (g *Graph) Selector() *Selector {
	return &Selector{triggers: make([]uint64, g.Marks/64+1), byTrigger: make([][]int, g.Marks)}
}

// Always selects a condition at every event.
func (s *Selector) Always(condition int) { s.always = append(s.always, condition) }

// OnMark selects a condition whenever this bit of [Frame.Marks] is set.
func (s *Selector) OnMark(condition, bit int) {
	s.triggers[bit/64] |= 1 << (bit % 64)
	s.byTrigger[bit] = append(s.byTrigger[bit], condition)
}

// Probe adds a node that sets marks. Given bits, it runs only if those added before it have set one of them.
func (s *Selector) Probe(node *Node, after ...int) { s.probes = append(s.probes, probe{node, after}) }

// Select appends to buffer the indices, in order, of the conditions that are worth evaluating.
func (s *Selector) Select(f *Frame, buffer []int) []int {
	for _, p := range s.probes {
		if p.after == nil || slices.ContainsFunc(p.after, f.Marked) {
			f.Eval(p.node)
		}
	}
	selected := append(buffer, s.always...)
	for word, triggers := range s.triggers {
		for marked := f.Marks[word] & triggers; marked != 0; marked &= marked - 1 {
			selected = append(selected, s.byTrigger[64*word+bits.TrailingZeros64(marked)]...)
		}
	}
	slices.Sort(selected)
	return slices.Compact(selected)
}
