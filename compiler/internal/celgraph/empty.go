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

// drawnFrom returns the lists that a node's elements are made from. If they are all empty, so is it.
func (c *Compiler) drawnFrom(node *runtime.Node) []*runtime.Node {
	if lists := c.wells[node]; lists != nil {
		return lists
	}
	return []*runtime.Node{node}
}

// draw notes what the node that e was lowered to is drawn from, if e only filters, maps or joins other lists.
func (u *unit) draw(node *runtime.Node, e ast.Expr) {
	if lists := u.wellsOf(e); lists != nil {
		u.wells[node] = lists
	}
}

func (u *unit) wellsOf(e ast.Expr) []*runtime.Node {
	if !u.isList(e) {
		return nil
	} else if node := u.variable(e, nil); node != nil {
		return u.drawnFrom(node)
	}
	if loop := e.AsComprehension(); e.Kind() == ast.ComprehensionKind && isEmptyList(loop.AccuInit()) && loop.Result().AsIdent() == loop.AccuVar() {
		return u.wellsOf(loop.IterRange())
	}
	switch name, args := call(e); {
	case name == operators.Add:
		if left, right := u.wellsOf(args[0]), u.wellsOf(args[1]); left != nil && right != nil {
			return slices.Concat(left, slices.DeleteFunc(slices.Clone(right), func(list *runtime.Node) bool { return slices.Contains(left, list) }))
		}
	case name == "flatten" && len(args) == 1, name == "distinct", u.elementwise(e, nil):
		return u.wellsOf(args[0])
	}
	return nil
}

// stocked guards the condition that a list has elements, by looking only at those that it is drawn from.
func (c *Compiler) stocked(node *runtime.Node) *guard {
	lists, atoms := c.drawnFrom(node), []*atom(nil)
	for _, list := range lists {
		if _, known := list.Constant(); known {
			return nil
		}
		atoms = append(atoms, c.probe(&path{root: list}, sizes).compared(relation{above: true}, 0))
		c.markEager(list)
	}
	return &guard{needs: [][]*atom{atoms}, ask: func(f *runtime.Frame) answer {
		for _, list := range lists {
			if f.Eval(list).Ref != cellib.Empty {
				return maybe
			}
		}
		return no
	}}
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
