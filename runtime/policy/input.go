package policy

import (
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// InputNode returns the node that reads an input, given the nodes of the definitions that it needs.
func InputNode(g *runtime.Graph, name string, input *cellib.Input, needs []*runtime.Node) *runtime.Node {
	return g.Add(name, input.Type, func(f *runtime.Frame) runtime.Value {
		values, mark := f.Push(len(needs))
		defer f.Pop(mark)
		for i, needed := range needs {
			v := f.Eval(needed)
			if v.Failed() {
				return v
			}
			values[i] = v.CEL()
		}
		if input.Elementwise && values[0] == cellib.Empty {
			return runtime.Value{Ref: cellib.Empty}
		}
		return runtime.FromCEL(input.Get(cellib.ScopeOf(f), values))
	}, needs...).As(runtime.Input)
}
