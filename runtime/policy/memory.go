package policy

import (
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A Memory is a text that each session keeps, updated at each result.
type Memory struct {
	Named
	Node *runtime.Node // gives its value
	Set  *runtime.Node
	When *runtime.Node // may be nil
}

// AddNode sets Node.
func (m *Memory) AddNode(g *runtime.Graph) {
	m.Node = g.Add("memory "+m.Name, runtime.TextType, func(f *runtime.Frame) runtime.Value {
		return runtime.Text(cellib.ScopeOf(f).Session.Memories[m.Name])
	})
}
