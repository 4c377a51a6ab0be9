package celgraph

import (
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
	s := c.graph.Selector()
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
			s.Always(i)
		}
		for _, a := range rarest {
			s.OnMark(i, a.probe.node, a.bit)
		}
	}
	return s
}

func (c *Compiler) markEager(node *runtime.Node) {
	if !c.eager[node] {
		c.eager[node] = true
		for _, arg := range node.Args {
			c.markEager(arg)
		}
	}
}
