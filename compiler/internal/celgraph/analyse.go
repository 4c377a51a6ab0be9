package celgraph

import (
	"cmp"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A binding says where the values of a loop's variable or a fragment's parameter come from.
type binding struct {
	name string
	path *path // nil if that is not known
}

type bindings []binding

func (b bindings) with(name string, p *path) bindings {
	return append(slices.Clip(b), binding{name, p})
}

func (b bindings) names() []string {
	names := make([]string, len(b))
	for i := range b {
		names[i] = b[i].name
	}
	return names
}

// guard reads a condition for the literals that it needs.
func (u *unit) guard(e ast.Expr, bound bindings) *guard {
	if e.Kind() == ast.ComprehensionKind {
		return u.quantifier(e.AsComprehension(), bound)
	}
	if b, ok := e.AsLiteral().(types.Bool); ok {
		return always(certainly(bool(b)))
	}
	if node := u.variable(e, bound.names()); node != nil {
		return u.evaluated(node)
	}
	if p := u.path(e, bound); p != nil {
		return holds(u.probe(p, truths).any(), true)
	}
	switch name, args := call(e); name {
	case "":
		return nil
	case operators.LogicalAnd:
		return both(u.guard(args[0], bound), u.ahead(args[1], bound))
	case operators.LogicalOr:
		return oneOf(u.guard(args[0], bound), u.ahead(args[1], bound))
	case operators.LogicalNot:
		return not(u.guard(args[0], bound))
	case operators.Conditional:
		return branch(u.guard(args[0], bound), u.ahead(args[1], bound), u.ahead(args[2], bound))
	case operators.Equals:
		return cmp.Or(u.equality(args[0], args[1], bound), u.comparison(name, args[0], args[1], bound))
	case operators.NotEquals:
		return not(cmp.Or(u.equality(args[0], args[1], bound), u.comparison(operators.Equals, args[0], args[1], bound)))
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		return u.comparison(name, args[0], args[1], bound)
	case operators.In:
		return u.membership(args[0], args[1], bound)
	case overloads.Contains, overloads.StartsWith, overloads.EndsWith, overloads.Matches:
		return u.search(name, args, bound)
	default:
		return u.fragment(name, args, bound)
	}
}

// ahead guards a condition that may be asked before CEL would come to it, and so must fetch no fact.
func (u *unit) ahead(e ast.Expr, bound bindings) *guard {
	if runtime.AnyOutside(u.shape(e).args) {
		return nil
	}
	return u.guard(e, bound)
}

// evaluated guards a condition that is a named node, which others share, by its value.
func (u *unit) evaluated(node *runtime.Node) *guard {
	g := &guard{decisive: true, ask: func(f *runtime.Frame) answer {
		if b, ok := f.Eval(node).Ref.(types.Bool); ok {
			return certainly(bool(b))
		}
		return maybe
	}}
	if own := u.guards[node]; own != nil {
		g.needs, g.objections, g.readers = own.needs, own.objections, own.readers
	}
	return g
}

func certainly(b bool) answer {
	if b {
		return yes
	}
	return no
}

func (u *unit) equality(left, right ast.Expr, bound bindings) *guard {
	for _, sides := range [][2]ast.Expr{{left, right}, {right, left}} {
		if p := u.path(sides[0], bound); p != nil {
			if text, ok := u.value(sides[1], bound).(types.String); ok {
				return holds(u.probe(p, texts).equal(string(text)), true)
			} else if g := u.holding(p, sides[1], bound); g != nil {
				return g
			}
		}
	}
	return nil
}

// number returns the node of a numeric variable or constant, or nil.
func (u *unit) number(e ast.Expr, bound bindings) *runtime.Node {
	if kind := u.tree.GetType(e.ID()).Kind(); kind != types.IntKind && kind != types.DoubleKind {
		return nil
	}
	if node := u.variable(e, bound.names()); node != nil {
		return node
	}
	node, _ := u.constant(e, bound.names())
	return node
}

// comparison guards a test of two numeric variables, or of a field or a list's size against a whole number.
func (u *unit) comparison(operator string, left, right ast.Expr, bound bindings) *guard {
	if g := u.position(relationOf(operator), left, right, bound); g != nil {
		return g
	}
	if l, r := u.number(left, bound), u.number(right, bound); l != nil && r != nil {
		return compares(relationOf(operator), l, r)
	}
	whole, ok := u.value(right, bound).(types.Int)
	if !ok || whole < -exactlyHeld || whole > exactlyHeld {
		return nil
	}
	r, limit := relationOf(operator), float64(whole)
	name, args := call(left)
	if name != overloads.Size || u.tree.GetType(args[0].ID()).Kind() != types.ListKind {
		if p := u.path(left, bound); p != nil {
			return holds(u.probe(p, numbers).compared(r, limit), true)
		}
		return nil
	}
	list := u.path(args[0], bound)
	if list == nil && len(bound) == 0 {
		// A computed list becomes a node of its own, which may be known to be empty, and is shared.
		if node, err := u.lower(args[0]); err == nil {
			list = &path{root: node}
		}
	}
	if list == nil {
		return nil
	}
	return u.sized(list, r, limit, true)
}

func (u *unit) membership(item, list ast.Expr, bound bindings) *guard {
	if p := u.path(item, bound); p != nil && u.tree.GetType(list.ID()).Kind() == types.ListKind {
		if options, ok := cellib.StringsOf(u.value(list, bound)); ok {
			return holds(u.probe(p, texts).equal(options...), true)
		}
	}
	if p := u.path(list, bound); p != nil && u.tree.GetType(list.ID()).Kind() != types.MapKind {
		if text, ok := u.value(item, bound).(types.String); ok {
			return among(u.probe(p.elements(), texts).equal(string(text)), p)
		}
	}
	return nil
}

// fragment looks through a call to one of the policy's fragments.
func (u *unit) fragment(name string, args []ast.Expr, bound bindings) *guard {
	f := u.fragments[name]
	if f == nil {
		return nil
	}
	var params bindings
	for i, param := range f.Params {
		p := u.path(args[i], bound)
		// An argument that might fail would fail the call, whatever the body makes of it.
		if (p == nil || !p.safe) && u.value(args[i], bound) == nil {
			return nil
		}
		params = params.with(param.Name, p)
	}
	return f.body.guard(f.body.tree.Expr(), params)
}

// quantifier guards the exists and all macros.
func (u *unit) quantifier(loop ast.ComprehensionExpr, bound bindings) *guard {
	name, _ := call(loop.LoopStep())
	switch start := loop.AccuInit().AsLiteral(); {
	case name == operators.LogicalOr && start == types.False:
		return u.activity(loop, bound)
	case name == operators.LogicalAnd && start == types.True:
		return not(u.activity(loop, bound))
	}
	return nil
}

// activity guards the condition that some turn of a loop changes its result.
func (u *unit) activity(loop ast.ComprehensionExpr, bound bindings) *guard {
	list := u.path(loop.IterRange(), bound)
	if loop.Result().AsIdent() != loop.AccuVar() || u.tree.GetType(loop.IterRange().ID()).Kind() == types.MapKind {
		return nil
	}
	if list == nil || loop.HasIterVar2() {
		return u.filled(loop.IterRange(), bound)
	}
	outermost := !slices.ContainsFunc(bound, func(b binding) bool { return b.path == nil || b.path.plural() })
	element := list.elements()
	element.safe = true // the guard answers only once it has read the list
	bound = bound.with(loop.AccuVar(), nil).with(loop.IterVar(), element)
	var turn *guard
	switch name, args := call(loop.LoopStep()); {
	case name == operators.LogicalOr && args[0].AsIdent() == loop.AccuVar():
		turn = u.guard(args[1], bound)
	case name == operators.LogicalAnd && args[0].AsIdent() == loop.AccuVar():
		turn = not(u.guard(args[1], bound))
	case name == operators.Conditional && args[2].AsIdent() == loop.AccuVar():
		turn = u.guard(args[0], bound)
	}
	// If the body has the elements looked up anyway, that also tells whether there are any.
	elements := u.probes[probeKey(element, texts)]
	if elements == nil {
		elements = u.probe(element, anything)
	}
	return some(elements.any(), turn, outermost)
}

func (u *unit) value(e ast.Expr, bound bindings) ref.Val {
	if e.Kind() == ast.LiteralKind {
		return e.AsLiteral()
	}
	_, v := u.constant(e, bound.names())
	return v
}

// path returns how to reach e's values from a node, or nil if e is computed.
func (u *unit) path(e ast.Expr, bound bindings) *path {
	if node := cmp.Or(u.hoisted[e.ID()], u.indexed[e.ID()]); node != nil {
		return &path{root: node}
	}
	if e.Kind() == ast.IdentKind {
		for _, b := range slices.Backward(bound) {
			if b.name == e.AsIdent() {
				return b.path
			}
		}
		if node := u.variable(e, nil); node != nil {
			if _, known := node.Constant(); !known {
				return &path{root: node}
			}
		}
		return nil
	}
	if operand, key, _ := entryOf(e); operand != nil {
		if p := u.path(operand, bound); p != nil && u.tree.GetType(operand.ID()).Kind() != types.OpaqueKind {
			return p.field(u.tree.GetType(operand.ID()), key)
		}
	}
	return nil
}
