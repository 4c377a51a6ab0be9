package celgraph

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// skipIfEmpty guards an expression that makes a list. Policies filter and join lists that, for
// most calls, hold nothing.
func (u *unit) skipIfEmpty(e ast.Expr, run runtime.Run) runtime.Run {
	g := u.filled(e, nil)
	if g == nil {
		return run
	}
	return func(f *runtime.Frame) runtime.Value {
		if g.ask(f) == no {
			return runtime.Value{Ref: cellib.Empty}
		}
		return run(f)
	}
}

// filled guards the condition that a list has elements. It never answers yes.
func (u *unit) filled(e ast.Expr, bound bindings) *guard {
	if u.tree.GetType(e.ID()).Kind() != types.ListKind {
		return nil
	}
	if p := u.path(e, bound); p != nil {
		return u.sized(p, relation{above: true}, 0, false)
	}
	if isEmptyList(e) {
		return always(no)
	}
	if e.Kind() == ast.ComprehensionKind && isEmptyList(e.AsComprehension().AccuInit()) {
		return both(u.activity(e.AsComprehension(), bound), nil)
	}
	switch name, args := call(e); {
	case name == operators.Add:
		return oneOf(u.filled(args[0], bound), u.filled(args[1], bound))
	case name == operators.Conditional:
		return branch(u.guard(args[0], bound), u.filled(args[1], bound), u.filled(args[2], bound))
	case name == "flatten" && len(args) == 1, name == "distinct", u.elementwise(e, bound):
		return u.filled(args[0], bound)
	}
	return nil
}

func isEmptyList(e ast.Expr) bool { return e.Kind() == ast.ListKind && e.AsList().Size() == 0 }

// elementwise reports whether e is a call that gives the empty list for one, with other arguments that cannot fail.
func (u *unit) elementwise(e ast.Expr, bound bindings) bool {
	function := u.libraryFunction(e)
	if _, args := call(e); function != nil && function.Elementwise {
		return !slices.ContainsFunc(args[1:], func(arg ast.Expr) bool {
			input := u.variable(arg, bound.names())
			return (input == nil || len(input.Args) > 0 || input.Type.Kind() == types.DynKind) && u.value(arg, bound) == nil
		})
	}
	return false
}

// branch guards a choice between two guarded conditions.
func branch(condition, then, otherwise *guard) *guard {
	if condition == nil {
		return nil
	}
	return &guard{ask: func(f *runtime.Frame) answer {
		switch condition.ask(f) {
		case yes:
			return then.answer(f)
		case no:
			return otherwise.answer(f)
		}
		return maybe
	}}
}
