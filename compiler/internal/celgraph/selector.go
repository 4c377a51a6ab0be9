package celgraph

import (
	"maps"
	"slices"

	"github.com/bdsl-lang/bdsl/runtime"
)

// worthProbing is how many conditions must read a computed value for it to select among them.
const worthProbing = 5

// Selector indexes conditions, each under the need of its guard that the fewest others share.
func (c *Compiler) Selector(conditions []*runtime.Node) *runtime.Selector {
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
	costly := func(a *atom) bool {
		root := a.probe.root
		return root.Outside || len(root.Args) > 0 && len(readers[root]) < worthProbing && !c.eager[root]
	}
	commonness := func(need []*atom) (most int) {
		for _, a := range need {
			most = max(most, shared[a])
		}
		return most
	}
	s, selecting := c.graph.Selector(), clients{}
	for i, condition := range conditions {
		needs := slices.DeleteFunc(slices.Clone(c.guards[condition].needed()), func(need []*atom) bool { return slices.ContainsFunc(need, costly) })
		if len(needs) == 0 {
			s.Always(i)
			continue
		}
		slices.SortStableFunc(needs, func(a, b []*atom) int { return commonness(b) - commonness(a) })
		for _, a := range needs[len(needs)-1] {
			s.OnMark(i, a.bit)
			selecting[a.probe] = append(selecting[a.probe], needs[:len(needs)-1])
		}
	}
	selecting.schedule(s)
	return s
}

// clients holds, for each probe, the other needs of each condition that it selects, the commonest first.
type clients map[*probe][][][]*atom

// schedule adds the probes to a selector. Where all of a probe's conditions also need something of a probe
// that must run anyway, it waits for that: the rules about one tool's argument cost other tools nothing.
func (c clients) schedule(s *runtime.Selector) {
	probes := slices.SortedFunc(maps.Keys(c), func(a, b *probe) int { return a.node.ID - b.node.ID })
	leading := map[*probe]bool{}
	for _, p := range probes {
		if leading[p] = slices.ContainsFunc(c[p], func(needs [][]*atom) bool { return len(needs) == 0 }); leading[p] {
			s.Probe(p.node)
		}
	}
	for _, p := range probes {
		if !leading[p] {
			s.Probe(p.node, c.awaited(p, leading)...)
		}
	}
}

// awaited returns marks of the leading probes, without which none of p's conditions can hold; or nil.
func (c clients) awaited(p *probe, leading map[*probe]bool) (bits []int) {
	for _, needs := range c[p] {
		i := slices.IndexFunc(needs, func(need []*atom) bool {
			return !slices.ContainsFunc(need, func(a *atom) bool { return !leading[a.probe] })
		})
		if i < 0 {
			return nil
		}
		for _, a := range needs[i] {
			bits = append(bits, a.bit)
		}
	}
	slices.Sort(bits)
	return slices.Compact(bits)
}

func (c *Compiler) markEager(node *runtime.Node) {
	if !c.eager[node] {
		c.eager[node] = true
		for _, arg := range node.Args {
			c.markEager(arg)
		}
	}
}
