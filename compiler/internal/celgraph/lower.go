package celgraph

import (
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// lower returns the node for an expression that binds all of its own variables.
func (u *unit) lower(e ast.Expr) (*runtime.Node, error) {
	if node := u.variable(e, nil); node != nil {
		return node, nil
	}
	if u.graph.Naive || u.isConstant(e, nil) {
		return u.leaf(e)
	}
	if name, _ := call(e); name != "" && !u.isBool(e) {
		if node, err := u.direct(e); err != nil {
			return nil, err
		} else if node != nil {
			u.use(node, e)
			return node, nil
		}
	}
	if err := u.hoistRange(e); err != nil {
		return nil, err
	}
	name, args := call(e)
	var conditions []ast.Expr
	switch name {
	case operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot:
		conditions = args
	case operators.Conditional:
		conditions = args[:1]
	}
	untyped := func(e ast.Expr) bool { return !u.isBool(e) }
	if conditions == nil || slices.ContainsFunc(conditions, untyped) {
		return u.leaf(e)
	}
	nodes, err := u.lowerAll(args)
	if err != nil {
		return nil, err
	}
	guards := make([]*guard, len(args))
	for i, arg := range args {
		if guards[i] = u.guards[nodes[i]]; u.variable(arg, nil) != nil {
			guards[i] = u.evaluated(nodes[i])
		}
	}
	switch name {
	case operators.Conditional:
		node := u.graph.Add("?:", u.tree.GetType(e.ID()), choose(nodes[0], nodes[1], nodes[2]), nodes...).As(runtime.Choice)
		if u.isBool(e) {
			u.guards[node] = branch(guards[0], guards[1], guards[2])
		}
		return node, nil
	case operators.LogicalNot:
		return u.connective("!", not(guards[0]), negate(nodes[0]), nodes), nil
	case operators.LogicalAnd:
		return u.connective("&&", both(guards[0], guards[1]), either(false, nodes[0], nodes[1]), nodes).As(runtime.Conjunction), nil
	}
	return u.connective("||", oneOf(guards[0], guards[1]), either(true, nodes[0], nodes[1]), nodes).As(runtime.Disjunction), nil
}

func (c *Compiler) connective(op string, g *guard, run runtime.Run, operands []*runtime.Node) *runtime.Node {
	// A test of atoms alone is quicker asked whole than node by node. Otherwise asking first
	// would run the right side of && before CEL has ruled on the left.
	if g != nil && g.decisive {
		run = g.before(run)
	}
	node := c.graph.Add(op, types.BoolType, run, operands...)
	c.guards[node] = g
	return node
}

func (u *unit) lowerAll(list []ast.Expr) (nodes []*runtime.Node, err error) {
	nodes = make([]*runtime.Node, len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		nodes[i], err = u.lower(list[i])
	}
	return nodes, err
}

// either is CEL's || (decisive is true) or && (false): a decisive side wins even if the other fails.
func either(decisive types.Bool, left, right *runtime.Node) runtime.Run {
	return func(f *runtime.Frame) runtime.Value {
		l := f.Eval(left)
		b, isBool := l.Ref.(types.Bool)
		if isBool && b == decisive {
			return l
		}
		r := f.Eval(right)
		if b, ok := r.Ref.(types.Bool); isBool || ok && b == decisive {
			return r
		}
		return l
	}
}

func negate(operand *runtime.Node) runtime.Run {
	return func(f *runtime.Frame) runtime.Value {
		v := f.Eval(operand)
		if v.Failed() {
			return v
		}
		return runtime.Bool(!v.True())
	}
}

func choose(condition, then, otherwise *runtime.Node) runtime.Run {
	return func(f *runtime.Frame) runtime.Value {
		switch v := f.Eval(condition); {
		case v.Failed():
			return v
		case v.True():
			return f.Eval(then)
		}
		return f.Eval(otherwise)
	}
}

// leaf returns a node that runs e, unless its guard already has the answer.
func (u *unit) leaf(e ast.Expr) (*runtime.Node, error) {
	shape, typ := u.shape(e), u.tree.GetType(e.ID())
	if node := u.graph.Find(shape.text, shape.args...); node != nil {
		u.use(node, e)
		return node, nil
	}
	program, err := u.plan(e)
	if err != nil {
		return nil, err
	}
	run := func(f *runtime.Frame) runtime.Value {
		v := runtime.FromCEL(program.run(f))
		if math.IsNaN(v.Num) { // every comparison with it is false, which could loosen a verdict
			return runtime.Fail(u.place(e.ID()), "the result is not a number")
		}
		return v
	}
	if allKnown(shape.args) {
		return u.fold(e, shape, run)
	}
	var g *guard
	switch {
	case u.graph.Naive:
	case typ.Kind() == types.BoolKind:
		g = u.guard(e, nil)
		run = g.before(run)
	case typ.Kind() == types.ListKind:
		run = u.skipIfEmpty(e, run)
	}
	node := u.graph.Add(shape.text, typ, run, shape.args...)
	u.guards[node], u.sources[node] = g, source{u, e}
	u.use(node, e)
	return node, nil
}

// maxConstant bounds a string or a list that is built at compile time.
const maxConstant = 1 << 22

// fold evaluates an expression that does not depend on the event.
func (u *unit) fold(e ast.Expr, s shape, run runtime.Run) (*runtime.Node, error) {
	op := s.key()
	if node := u.graph.Find(op); node != nil {
		return node, nil
	}
	v := run(runtime.ConstantFrame())
	if fault := v.Fault(); fault != nil {
		return nil, lang.Diagnostics{lang.Errorf(fault.Place.(lang.Span), "evaluation", "%s", fault.Message)}
	}
	if sized, ok := v.Ref.(traits.Sizer); ok && sized.Size().(types.Int) > maxConstant {
		return nil, lang.Diagnostics{lang.Errorf(u.place(e.ID()), "limit", "this value is too large: the limit is %d elements", maxConstant)}
	}
	if list, ok := v.Ref.(traits.Lister); ok && list.Size() == types.IntZero {
		v.Ref = cellib.Empty // which other nodes know at a glance
	}
	return u.graph.Known(op, u.tree.GetType(e.ID()), v), nil
}

// variable returns the node that e names, if e is one of the policy's variables or has been hoisted.
func (u *unit) variable(e ast.Expr, locals []string) *runtime.Node {
	if node := u.hoisted[e.ID()]; node != nil {
		return node
	}
	if e.Kind() != ast.IdentKind || slices.Contains(locals, e.AsIdent()) {
		return nil
	}
	return u.variables[strings.TrimPrefix(e.AsIdent(), ".")]
}
