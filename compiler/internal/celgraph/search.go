package celgraph

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A Test is a condition that may read an element of a list.
type Test struct {
	Node    *runtime.Node // if it does not read the element; or else
	Body    *Fragment     // whose one parameter is the element
	Negated bool
	Place   lang.Span
}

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
	found = c.graph.Add(op, list.Type, keeping(list, passes, true, at), args...)
	run := func(f *runtime.Frame) runtime.Value {
		v := f.Eval(found)
		if v.Failed() {
			return v
		}
		return runtime.Bool(v.Ref != cellib.Empty)
	}
	var g *guard
	if _, known := list.Constant(); !known && !c.graph.Naive {
		// If the tests have the elements looked up, that may rule them all out too.
		if g = c.stocked(list); len(body.needed()) > 0 {
			g = both(g, some(c.probe(element, anything).any(), body, true))
		}
		run = g.before(run)
	}
	any = c.graph.Add("any", types.BoolType, run, found)
	c.guards[any] = g
	return found, any, nil
}

// filtering returns a quicker run for e, if that filters a list of objects that is a node; or else nil.
func (u *unit) filtering(e ast.Expr) runtime.Run {
	loop := e.AsComprehension()
	name, args := call(loop.LoopStep())
	if name != operators.Conditional || loop.HasIterVar2() || !u.isList(loop.IterRange()) || !u.isList(e) {
		return nil
	}
	list, element := u.variable(loop.IterRange(), nil), Param{loop.IterVar(), u.tree.GetType(loop.IterRange().ID()).Parameters()[0]}
	_, added := call(args[1])
	if list == nil || cellib.ObjectOf(element.Type) == nil || len(added) != 2 || added[1].AsList().Size() != 1 || added[1].AsList().Elements()[0].AsIdent() != element.Name {
		return nil
	}
	body := *u
	body.params = []string{element.Name}
	passes, err := (&Fragment{Params: []Param{element}, body: &body}).predicate(args[0], u.place(e.ID()))
	if err != nil {
		return nil // planning e has reported it
	}
	return keeping(list, passes, false, u.place(e.ID()))
}

// keeping filters a list. If lenient, an element's failure counts only where none passes.
func keeping(list *runtime.Node, passes predicate, lenient bool, at lang.Span) runtime.Run {
	return func(f *runtime.Frame) runtime.Value {
		all := f.Eval(list)
		if all.Ref == cellib.Empty || all.Failed() {
			return all
		}
		elements, ok := all.Ref.(traits.Lister)
		if !ok {
			return runtime.Fail(at, "got %s, want a list", all.CEL().Type().TypeName())
		}
		var kept []ref.Val
		var failure runtime.Value
		misses := f.Deadline.Misses()
		for i := range elements.Size().(types.Int) {
			element := elements.Get(i)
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
		if failure.Failed() && (kept == nil || !lenient) {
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
	p, err := test.Body.predicate(u.tree.Expr(), test.Place)
	return p, u.guard(u.tree.Expr(), bindings{}.with(u.params[0], element)), err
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
