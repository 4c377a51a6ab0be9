package policy

import (
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A Counter is a whole number that each session keeps, updated at each result.
type Counter struct {
	Named
	Node  *runtime.Node // gives its value
	Add   *runtime.Node // a boolean or a number
	Reset *runtime.Node // may be nil
}

// AddNode sets Node.
func (c *Counter) AddNode(g *runtime.Graph) {
	c.Node = g.Add("counter "+c.Name, types.IntType, func(f *runtime.Frame) runtime.Value {
		return runtime.FromCEL(types.Int(cellib.ScopeOf(f).Session.Counters[c.Name]))
	})
}
