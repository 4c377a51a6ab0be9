package celgraph

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// A Test is a condition that may read an element of a list.
type Test struct {
	Node    *runtime.Node // if it does not read the element; or else
	Body    *Fragment     // whose one parameter is the element
	Negated bool
	Place   lang.Span
}

// A predicate answers a test for one element, with a boolean or a failure.
type predicate func(f *runtime.Frame, element ref.Val) runtime.Value

// Search returns a node for the elements of a list that pass every test, and one for whether there
// are any. As with exists, an element that passes outweighs another that fails to evaluate.
func (c *Compiler) Search(list *runtime.Node, tests []Test, at lang.Span) (found, any *runtime.Node, err error) {
	op, args := "search", []*runtime.Node{list}
	element := (&path{root: list}).elements()
	element.safe = true
	var passes predicate
	var body *guard
	for _, test := range tests {
		p, g, err := c.test(test, element)
		if err != nil {
			return nil, nil, err
		}
		if op += " when"; test.Negated {
			op, p, g = op+" not", negated(p), not(g)
		}
		if test.Body != nil {
			c.ranges[test.Body.body] = list
			op, args = op+" "+test.Body.Params[0].Name, append(args, test.Body.node)
		} else {
			args = append(args, test.Node)
		}
		if passes == nil {
			passes, body = p, g
		} else {
			passes, body = connected(false, passes, p), both(body, g)
		}
	}
	found = c.graph.Add(op, list.Type, keeping(list, passes, at), args...)
	run := func(f *runtime.Frame) runtime.Value {
		v := f.Eval(found)
		if v.Failed() {
			return v
		}
		return runtime.Bool(v.Ref != cellib.Empty)
	}
	var g *guard
	if _, known := list.Constant(); !known && !c.graph.Naive {
		// If the tests have the elements looked up, that may rule them all out. Otherwise only the list's size can.
		if g = c.sized(&path{root: list}, relation{above: true}, 0, false); len(body.needed()) > 0 {
			g = some(c.probe(element, anything).any(), body, true)
			run = g.before(run)
		}
	}
	any = c.graph.Add("any", types.BoolType, run, found)
	c.guards[any] = g
	return found, any, nil
}

func keeping(list *runtime.Node, passes predicate, at lang.Span) runtime.Run {
	return func(f *runtime.Frame) runtime.Value {
		all := f.Eval(list)
		if all.Ref == cellib.Empty || all.Failed() {
			return all
		}
		if _, ok := all.Ref.(traits.Lister); !ok {
			return runtime.Fail(at, "got %s, want a list", all.CEL().Type().TypeName())
		}
		var kept []ref.Val
		var failure runtime.Value
		misses := f.Deadline.Misses()
		for _, element := range cellib.Elements(all.Ref) {
			if err := f.Deadline.Spend(turnWork); err != nil || f.Deadline.Misses() > misses {
				failure = runtime.Fail(at, "%v", runtime.ErrLate)
				break
			}
			if v := passes(f, element); v.True() {
				kept = append(kept, element)
			} else if v.Failed() && !failure.Failed() {
				failure = v
			}
		}
		if kept == nil && failure.Failed() {
			return failure
		}
		return runtime.Value{Ref: cellib.List(kept)}
	}
}

func (c *Compiler) test(test Test, element *path) (predicate, *guard, error) {
	if test.Body == nil {
		return reading(test.Node), nil, nil
	}
	u := test.Body.body
	if c.graph.Naive {
		return running(test.Body, test.Place), nil, nil
	}
	p, err := u.predicate(u.tree.Expr(), test)
	return p, u.guard(u.tree.Expr(), bindings{}.with(u.params[0], element)), err
}

// predicate splits a test at its connectives, as lower does. A part that does not read the element
// is a node, which runs once however long the list, and a look-up in a table needs no CEL program.
func (u *unit) predicate(e ast.Expr, test Test) (predicate, error) {
	name, args := call(e)
	isBool := func(e ast.Expr) bool { return u.tree.GetType(e.ID()).Kind() == types.BoolKind }
	switch connective := !slices.ContainsFunc(args, func(e ast.Expr) bool { return !isBool(e) }); {
	case isBool(e) && !reads(e, u.params[0]):
		node, err := u.lower(e)
		return reading(node), err
	case connective && name == operators.LogicalNot:
		p, err := u.predicate(args[0], test)
		return negated(p), err
	case connective && (name == operators.LogicalAnd || name == operators.LogicalOr):
		left, err := u.predicate(args[0], test)
		if err != nil {
			return nil, err
		}
		right, err := u.predicate(args[1], test)
		return connected(name == operators.LogicalOr, left, right), err
	case isBool(e) && len(args) == 2 && args[0].AsIdent() == u.params[0] && cellib.ObjectOf(test.Body.Params[0].Type) != nil:
		if prepared, _ := u.prepare(e, u.params); prepared.Call != nil {
			return lookingUp(prepared, test.Place), nil
		}
	}
	program, err := u.plan(e)
	return running(&Fragment{Params: test.Body.Params, program: program}, test.Place), err
}

// reads reports whether e mentions a name, even one that it binds again.
func reads(e ast.Expr, name string) (found bool) {
	children(e, nil, func(child ast.Expr, _ []string) { found = found || reads(child, name) })
	return found || e.AsIdent() == name
}

func reading(node *runtime.Node) predicate {
	return func(f *runtime.Frame, _ ref.Val) runtime.Value { return f.Eval(node) }
}

func lookingUp(table cellib.Prepared, at lang.Span) predicate {
	return func(f *runtime.Frame, element ref.Val) runtime.Value {
		args, mark := f.Push(1)
		defer f.Pop(mark)
		args[0] = element
		v, err := cellib.Call(f.Deadline, cellib.Reading, table.Call, args)
		if err != nil {
			return runtime.Fail(at, "%v", err)
		}
		return runtime.Value{Ref: v}
	}
}

func running(body *Fragment, at lang.Span) predicate {
	return func(f *runtime.Frame, element ref.Val) runtime.Value {
		args, mark := f.Push(1)
		defer f.Pop(mark)
		args[0] = element
		v := runtime.FromCEL(body.Call(f, args))
		if _, ok := v.Ref.(types.Bool); !ok && !v.Failed() {
			return runtime.Fail(at, "got %s, want bool", v.CEL().Type().TypeName())
		}
		return v
	}
}

func negated(p predicate) predicate {
	return func(f *runtime.Frame, element ref.Val) runtime.Value {
		v := p(f, element)
		if v.Failed() {
			return v
		}
		return runtime.Bool(!v.True())
	}
}

// connected is [either] for predicates.
func connected(decisive bool, left, right predicate) predicate {
	return func(f *runtime.Frame, element ref.Val) runtime.Value {
		l := left(f, element)
		if !l.Failed() && l.True() == decisive {
			return l
		}
		if r := right(f, element); !l.Failed() || !r.Failed() && r.True() == decisive {
			return r
		}
		return l
	}
}

// Node stands for the fragment among the arguments of a node that calls it.
func (f *Fragment) Node() *runtime.Node { return f.node }

// Unless returns the node for when && !unless.
func (c *Compiler) Unless(when, unless *runtime.Node) *runtime.Node {
	allowed := c.connective("!", not(c.guards[unless]), negate(unless), []*runtime.Node{unless})
	return c.connective("&&", both(c.guards[when], c.guards[allowed]), either(false, when, allowed), []*runtime.Node{when, allowed}).As(runtime.Conjunction)
}

// Or returns the node for left || right.
func (c *Compiler) Or(left, right *runtime.Node) *runtime.Node {
	return c.connective("||", oneOf(c.guards[left], c.guards[right]), either(true, left, right), []*runtime.Node{left, right}).As(runtime.Disjunction)
}
