package cellib

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime/session"
)

// FlowType is the type of the elements of taint.flows.
var FlowType = types.NewObjectType("Flow")

// A Flow is a value that came from a source's result and is now headed for a sink.
type Flow struct {
	session.Origin
	Sink   string `json:"sink"`
	Target string `json:"target"`
	Value  string `json:"value"`
	Kind   string `json:"kind"`
}

// Flows returns flows as CEL sees them.
func Flows(flows []*Flow) ref.Val { return objects(FlowType, flows) }

func taintObjects() []Object {
	return []Object{{FlowType, []Field{
		textField("source", "The taint-source that the value came from.", func(f *Flow) string { return f.Source }),
		textField("tool", "The tool whose result first held the value.", func(f *Flow) string { return f.Tool }),
		textField("sink", "The taint-sink that it reaches.", func(f *Flow) string { return f.Sink }),
		textField("target", "The sink's target that holds it.", func(f *Flow) string { return f.Target }),
		textField("value", "The value itself.", func(f *Flow) string { return f.Value }),
		textField("kind", "What sort of value it is, such as a host or an address.", func(f *Flow) string { return f.Kind }),
	}}}
}

func taintInputs() []Input {
	return []Input{
		textsInput("taint.sources", "The taint-sources that have matched a result in this session.", Always,
			func(s *Scope) []string { return s.Session.Taint.Sources }),
	}
}
