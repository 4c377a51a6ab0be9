package celgraph

import (
	"cmp"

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
func (c *Compiler) Search(list *runtime.Node, tests []Test, at lang.Span) (found, any *runtime.Node) {
	op, args := "search", []*runtime.Node{list}
	element := (&path{root: list}).elements()
	element.safe = true
	var passes term
	var body *guard
	for _, test := range tests {
		p, g := c.test(test, element)
		if op += " when"; test.Negated {
			op, p, g = op+" not", negated(p, siteOf(test.Place)), not(g)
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
			passes, body = connected(false, passes, p, siteOf(test.Place)), both(body, g)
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
		// If the tests have the elements looked up, that may rule them all out too.
		if g = c.stocked(list); len(body.needed()) > 0 {
			g = both(g, some(c.probe(element, anything).any(), body, true))
		}
		run = g.before(run)
	}
	any = c.graph.Add("any", types.BoolType, run, found)
	c.guards[any] = g
	return found, any
}

// keeping filters a list. An element's failure is the result only where none passes.
func keeping(list *runtime.Node, passes term, at lang.Span) runtime.Run {
	elements := &cursor{over: reading(list), at: siteOf(at)}
	search := &program{locals: 1, source: at, body: func(f *runtime.Frame, element []ref.Val) ref.Val {
		var kept cellib.Builder
		var first ref.Val
		failure := elements.each(f, element, func() bool {
			if v := passes(f, element); v == types.True {
				kept.Add(element[0])
			} else if failed(v) && first == nil {
				first = v
			}
			return true
		})
		found := kept.List()
		if failure = cmp.Or(failure, first); failure == nil {
			return found
		} else if found == cellib.Empty {
			return failure
		}
		return cellib.Partial{Lister: found.(traits.Lister)}
	}}
	return func(f *runtime.Frame) runtime.Value {
		all := f.Eval(list)
		if all.Ref == cellib.Empty || all.Failed() {
			return all
		} else if _, ok := all.Ref.(traits.Lister); !ok {
			return runtime.Fail(at, "got %s, want a list", all.CEL().Type().TypeName())
		}
		return runtime.Value{Ref: search.run(f)}
	}
}

// test returns a term for whether the first local passes, which gives a boolean or a failure.
func (c *Compiler) test(test Test, element *path) (term, *guard) {
	if test.Body == nil {
		return reading(test.Node), nil
	}
	at := siteOf(test.Place)
	called := test.Body.calling([]term{local(0)}, at)
	passes := func(f *runtime.Frame, locals []ref.Val) ref.Val {
		v := called(f, locals)
		if _, ok := v.(types.Bool); !ok && !failed(v) {
			return at.fail("got %s, want bool", v.Type().TypeName())
		}
		return v
	}
	if c.graph.Naive {
		return passes, nil
	}
	u := test.Body.body
	return passes, u.guard(u.tree.Expr(), bindings{}.with(u.params[0], element))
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
