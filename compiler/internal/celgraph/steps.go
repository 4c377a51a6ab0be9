package celgraph

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"github.com/bdsl-lang/bdsl/runtime"
)

// A read is the step of a CEL program that takes a variable from the graph.
type read struct {
	id   int64
	node *runtime.Node
}

func (r *read) ID() int64 { return r.id }

func (r *read) Exec(frame *interpreter.ExecutionFrame) ref.Val { return r.Eval(frame.Activation) }

func (r *read) Eval(activation interpreter.Activation) ref.Val {
	if v, known := r.node.Constant(); known {
		return v.CEL()
	}
	return frameOf(activation).Eval(r.node).CEL()
}

func frameOf(activation interpreter.Activation) *runtime.Frame {
	frame, _ := activation.ResolveName(runtime.FrameName)
	return frame.(*runtime.Frame)
}

// maxTurns bounds the nested loops of one event. cel-go's own cost tracking would triple every run's time.
const maxTurns = 2_000_000

// A meter is the step that charges the event for the length of a list that is about to be looped over.
type meter struct{ step }

func metering(inner func(step) step) func(step) step {
	return func(planned step) step {
		if inner != nil {
			planned = inner(planned)
		}
		return meter{planned}
	}
}

func (m meter) Eval(activation interpreter.Activation) ref.Val {
	return m.Exec(interpreter.AsFrame(activation))
}

func (m meter) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	f := frameOf(frame)
	if f.Turns > maxTurns {
		return types.NewErrWithNodeID(m.ID(), "this takes too long: the limit is %d turns of nested loops", maxTurns)
	}
	v := m.step.Exec(frame)
	if list, ok := v.(traits.Sizer); ok {
		f.Turns += int(list.Size().(types.Int))
	}
	return v
}

// An invocation is the step that calls a fragment or a prepared function.
type invocation struct {
	id   int64
	args []step
	call func(*interpreter.ExecutionFrame, []ref.Val) ref.Val
}

// calling replaces a planned call by one to function, with the first count of its arguments.
func calling(count int, function func(*interpreter.ExecutionFrame, []ref.Val) ref.Val) func(step) step {
	return func(planned step) step {
		return &invocation{planned.ID(), planned.(interpreter.InterpretableCall).Args()[:count], function}
	}
}

func (i *invocation) ID() int64 { return i.id }

func (i *invocation) Eval(activation interpreter.Activation) ref.Val {
	return i.Exec(interpreter.AsFrame(activation))
}

func (i *invocation) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	args := make([]ref.Val, len(i.args))
	for n, arg := range i.args {
		if args[n] = arg.Exec(frame); types.IsError(args[n]) {
			return args[n]
		}
	}
	return types.LabelErrNode(i.id, i.call(frame, args))
}

func (f *Fragment) call(caller *interpreter.ExecutionFrame, args []ref.Val) ref.Val {
	bound := &arguments{params: f.Params, values: args, frame: frameOf(caller)}
	bound.cel.Activation = bound
	return f.program.run(&bound.cel)
}

// arguments is the activation of a fragment's body.
type arguments struct {
	params []Param
	values []ref.Val
	frame  *runtime.Frame
	cel    interpreter.ExecutionFrame
}

func (a *arguments) Parent() interpreter.Activation { return nil }

func (a *arguments) ResolveName(name string) (any, bool) {
	for i := range a.params {
		if a.params[i].Name == name {
			return a.values[i], true
		}
	}
	return a.frame.ResolveName(name)
}
