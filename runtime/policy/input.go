package policy

import (
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// InputNode returns the node that reads an input, given the nodes of the definitions that it needs.
func InputNode(g *runtime.Graph, name string, input *cellib.Input, needs []*runtime.Node) *runtime.Node {
	return g.Add(name, input.Type, func(f *runtime.Frame) runtime.Value {
		var values []ref.Val
		for _, needed := range needs {
			v := f.Eval(needed)
			if v.Failed() {
				return v
			}
			values = append(values, v.CEL())
		}
		return runtime.FromCEL(input.Get(cellib.ScopeOf(f), values))
	}, needs...)
}
