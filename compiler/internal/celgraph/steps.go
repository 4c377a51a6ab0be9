package celgraph

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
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

// An invocation is the step that calls a fragment or a prepared function.
type invocation struct {
	id   int64
	args []step
	call func(*runtime.Frame, []ref.Val) ref.Val
}

// calling replaces a planned call by one to function, with the first count of its arguments.
func calling(count int, function func(*runtime.Frame, []ref.Val) ref.Val) func(step) step {
	return func(planned step) step {
		return &invocation{planned.ID(), planned.(interpreter.InterpretableCall).Args()[:count], function}
	}
}

func (i *invocation) ID() int64 { return i.id }

func (i *invocation) Eval(activation interpreter.Activation) ref.Val {
	return i.Exec(interpreter.AsFrame(activation))
}

func (i *invocation) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	f := frameOf(frame)
	args, mark := f.Push(len(i.args))
	defer f.Pop(mark)
	for n, arg := range i.args {
		if args[n] = arg.Exec(frame); types.IsError(args[n]) {
			return args[n]
		}
	}
	return types.LabelErrNode(i.id, i.call(f, args))
}

func (f *Fragment) call(caller *runtime.Frame, args []ref.Val) ref.Val {
	spend(caller, turnWork)
	misses := caller.Deadline.Misses()
	v := f.Call(caller, args)
	if types.IsError(v) && caller.Deadline.Misses() > misses {
		abandon() // or a loop would call it again for each element
	}
	return v
}

// Call evaluates the fragment's body.
func (f *Fragment) Call(caller *runtime.Frame, args []ref.Val) ref.Val {
	bound := &arguments{params: f.Params, values: args, frame: caller}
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
