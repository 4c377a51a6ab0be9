package celgraph

import (
	"slices"
	"sync"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// This file keeps CEL to the event's deadline. Each turn of a loop and each argument of a function
// reports its work, and a function that can be slow in a single call runs through [cellib.Call].
// cel-go's own cost tracking would triple every run's time, and stops nothing until a call is over.

// turnWork is the work of one turn of a loop, or one call of a fragment, apart from the functions in it.
const turnWork runtime.Work = 200

// spend reports work, and abandons the program if there is no time for it.
func spend(f *runtime.Frame, work runtime.Work) {
	if f.Deadline.Spend(work) != nil {
		abandon()
	}
}

// abandon ends the running program. An error would not: a loop goes on past one.
func abandon() {
	panic(interpreter.EvalCancelledError{Cause: interpreter.ContextCancelled, Message: runtime.ErrLate.Error()})
}

// A meter is a step that reports the work that its value leads to.
type meter struct {
	step
	weigh weigher
}

type weigher func(ref.Val) runtime.Work

func (m *meter) Eval(activation interpreter.Activation) ref.Val {
	return m.Exec(interpreter.AsFrame(activation))
}

func (m *meter) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	v := m.step.Exec(frame)
	if work := m.weigh(v); work >= turnWork { // less is covered by the turn that it is part of
		spend(frameOf(frame), work)
	}
	return v
}

// metered returns the parts of e whose values tell what it costs, and how to weigh them.
func (u *unit) metered(e ast.Expr, locals []string) ([]ast.Expr, weigher) {
	if e.Kind() == ast.ComprehensionKind {
		return []ast.Expr{e.AsComprehension().LoopCondition()}, func(ref.Val) runtime.Work { return turnWork }
	}
	name, args := call(e)
	kind := func(e ast.Expr) types.Kind { return u.tree.GetType(e.ID()).Kind() }
	constant := func(e ast.Expr) bool { return u.isConstant(e, locals) }
	switch name {
	case operators.Conditional, operators.Index, operators.OptIndex, operators.OptSelect,
		overloads.StartsWith, overloads.EndsWith, overloads.TypeConvertString, overloads.TypeConvertDyn, overloads.TypeConvertType,
		"optional.of", "or", "orValue", "value", "hasValue", "first", "last":
		return nil, nil
	case overloads.Size:
		if kind(args[0]) != types.StringKind {
			return nil, nil
		}
	case operators.Equals, operators.NotEquals:
		if slices.ContainsFunc(args, constant) {
			return nil, nil
		}
	case operators.In:
		if kind(args[1]) == types.MapKind {
			return nil, nil
		}
	}
	light := func(arg ast.Expr) bool {
		switch kind(arg) {
		case types.BoolKind, types.IntKind, types.UintKind, types.DoubleKind:
			return true
		}
		// A loop adds to its accumulator in place.
		return constant(arg) || arg.Kind() == ast.IdentKind && arg.AsIdent() == accumulator
	}
	return slices.DeleteFunc(slices.Clone(args), light), func(v ref.Val) runtime.Work { return cellib.Weight(v) }
}

const accumulator = "@result"

// metering returns a planned step with a meter on it.
func metering(planned step, weigh weigher) step {
	m := &meter{planned, weigh}
	if attribute, ok := planned.(interpreter.InterpretableAttribute); ok {
		return &attributeMeter{attribute, m}
	}
	return m
}

// An attributeMeter is a meter that cel-go can still use as an attribute, as it does a computed index.
type attributeMeter struct {
	interpreter.InterpretableAttribute
	meter *meter
}

func (a *attributeMeter) Eval(activation interpreter.Activation) ref.Val {
	return a.meter.Eval(activation)
}
func (a *attributeMeter) Exec(frame *interpreter.ExecutionFrame) ref.Val { return a.meter.Exec(frame) }

// timed replaces a planned call by one to function, with the first count of its arguments, that keeps to the deadline.
func timed(count int, estimate cellib.Estimator, function func(...ref.Val) ref.Val) func(step) step {
	return calling(count, func(f *runtime.Frame, args []ref.Val) ref.Val {
		v, err := cellib.Call(f.Deadline, estimate, function, args)
		if err != nil {
			abandon()
		}
		return v
	})
}

// implementations holds each function by its name, under which it picks among its overloads.
var implementations = sync.OnceValue(func() map[string]*functions.Overload {
	byName := map[string]*functions.Overload{}
	for name, declared := range cellib.Env().Functions() {
		bound, _ := declared.Bindings() // the environment was built from them
		for _, o := range bound {
			if o.Operator == name {
				byName[name] = o
			}
		}
	}
	return byName
})

// implementation returns what cel-go would call for a function with this name.
func implementation(name string) func(...ref.Val) ref.Val {
	o := implementations()[name]
	return func(args ...ref.Val) ref.Val {
		switch {
		case o.OperandTrait != 0 && !args[0].Type().HasTrait(o.OperandTrait):
		case len(args) == 1 && o.Unary != nil:
			return o.Unary(args[0])
		case len(args) == 2 && o.Binary != nil:
			return o.Binary(args[0], args[1])
		case o.Function != nil:
			return o.Function(args...)
		}
		return types.NewErr("no such overload: %s", name)
	}
}
