package celgraph

import (
	"math/bits"
	"slices"

	"github.com/bdsl-lang/bdsl/runtime"
)

// worthProbing is how many conditions must read a computed value for it to select among them.
const worthProbing = 5

// A Selector finds, among many conditions, the few that might not be false for an event.
type Selector struct {
	always    []int
	probes    []*runtime.Node
	triggers  []uint64 // the bits of the atoms that select anything
	byTrigger [][]int
}

// Selector indexes conditions, each under the need of its guard that the fewest others share.
func (c *Compiler) Selector(conditions []*runtime.Node) *Selector {
	shared, readers := map[*atom]int{}, map[*runtime.Node]map[*runtime.Node]bool{}
	for _, condition := range conditions {
		for _, atoms := range c.guards[condition].needed() {
			for _, a := range atoms {
				if shared[a]++; readers[a.probe.root] == nil {
					readers[a.probe.root] = map[*runtime.Node]bool{}
				}
				readers[a.probe.root][condition] = true
			}
		}
	}
	// Selecting probes run at every event. That would undo the laziness of a value which few conditions need.
	costly := func(a *atom) bool { return len(a.probe.root.Args) > 0 && len(readers[a.probe.root]) < worthProbing }
	s := &Selector{triggers: make([]uint64, c.graph.Marks/64+1), byTrigger: make([][]int, c.graph.Marks)}
	for i, condition := range conditions {
		rarest, least := []*atom(nil), 0
		for _, atoms := range c.guards[condition].needed() {
			most := 0
			for _, a := range atoms {
				most = max(most, shared[a])
			}
			if !slices.ContainsFunc(atoms, costly) && (rarest == nil || most <= least) {
				rarest, least = atoms, most
			}
		}
		if rarest == nil {
			s.always = append(s.always, i)
		}
		for _, a := range rarest {
			s.triggers[a.bit/64] |= 1 << (a.bit % 64)
			s.byTrigger[a.bit] = append(s.byTrigger[a.bit], i)
			if !slices.Contains(s.probes, a.probe.node) {
				s.probes = append(s.probes, a.probe.node)
			}
		}
	}
	return s
}

// Select appends to buffer the indices, in order, of the conditions that are worth evaluating.
func (s *Selector) Select(f *runtime.Frame, buffer []int) []int {
	for _, p := range s.probes {
		f.Eval(p)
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
