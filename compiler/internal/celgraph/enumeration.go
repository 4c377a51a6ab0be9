package celgraph

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// An Enumeration is the few strings that a value, or each element of a list, can be.
type Enumeration struct {
	Values []string
	// Tests are the conditions that lead to a value. A word that one of them looks for is a likely slip for that value.
	Tests map[string][]*runtime.Node
}

// Enumerations knows which nodes and fields take few values. It works that out for a choice among strings.
type Enumerations struct {
	*Compiler
	Nodes  map[*runtime.Node]*Enumeration
	Fields map[*cellib.Field]*Enumeration
}

// Of returns what a node can be, or nil if that is open.
func (es *Enumerations) Of(node *runtime.Node) *Enumeration {
	e, seen := es.Nodes[node]
	if seen {
		return e
	}
	switch v, known := node.Constant(); {
	case known:
		if texts, ok := cellib.StringsOf(v.CEL()); ok {
			e = &Enumeration{Values: texts}
		}
	case node.Type == types.ErrorType:
		e = &Enumeration{}
	case node.Kind == runtime.Choice:
		if e = union(es.Of(node.Args[1]), es.Of(node.Args[2])); e != nil {
			if then, known := node.Args[1].Constant(); known {
				e.Tests[then.Text()] = append(e.Tests[then.Text()], node.Args[0])
			}
		}
	case es.sources[node].unit != nil:
		source := es.sources[node]
		e = (&comparisons{Enumerations: es, unit: source.unit}).comparand(source.expression, nil).enumeration()
	}
	es.Nodes[node] = e
	return e
}

func union(a, b *Enumeration) *Enumeration {
	if a == nil || b == nil {
		return nil
	}
	all := &Enumeration{Tests: map[string][]*runtime.Node{}}
	for _, side := range []*Enumeration{a, b} {
		for _, value := range side.Values {
			if !slices.Contains(all.Values, value) {
				all.Values = append(all.Values, value)
			}
			all.Tests[value] = append(all.Tests[value], side.Tests[value]...)
		}
	}
	return all
}

// Check returns an error if the subject can never be the word written at a place.
func (e *Enumeration) Check(subject, word string, at lang.Span) *lang.Diagnostic {
	if slices.Contains(e.Values, word) {
		return nil
	}
	return e.refuse(at, word, "%s is never %q", subject, word)
}

func (e *Enumeration) refuse(at lang.Span, word, format string, args ...any) *lang.Diagnostic {
	values := slices.DeleteFunc(slices.Clone(e.Values), func(value string) bool { return value == "" })
	problem := lang.Errorf(at, "unknown-value", format+": it is one of %s", append(args, strings.Join(values, ", "))...)
	return problem.SuggestAny(word, values, func(value string) bool {
		return IsOtherName(word, value) || slices.ContainsFunc(e.Tests[value], func(test *runtime.Node) bool { return looksFor(test, word) })
	})
}

var otherNames = map[string][]string{
	wire.Proceed: {"allow", "permit", "approve", "accept", "pass"},
	wire.Ask:     {"confirm", "prompt", "warn", "review"},
	wire.Block:   {"deny", "forbid", "reject", "refuse", "stop"},
}

// IsOtherName reports whether word is what other policy languages call a verdict.
func IsOtherName(word, verdict string) bool { return slices.Contains(otherNames[verdict], word) }

func looksFor(test *runtime.Node, word string) bool {
	return slices.ContainsFunc(test.Args, func(arg *runtime.Node) bool {
		v, known := arg.Constant()
		texts, _ := cellib.StringsOf(v.CEL())
		return known && slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(text, word) })
	})
}

// A comparand is what is known of a string, or of the elements of a list.
type comparand struct {
	name     string
	varies   *Enumeration // if it takes one of these at each event
	literals []word       // if it is, or holds, these
	complete bool         // and nothing but these
}

// A word is a string that the policy spells out. If it is reached through a name, its place is that name's.
type word struct {
	text  string
	at    lang.Span
	named bool
}

func (t comparand) enumeration() *Enumeration {
	if !t.complete {
		return t.varies
	}
	e := &Enumeration{}
	for _, w := range t.literals {
		e.Values = append(e.Values, w.text)
	}
	return e
}

// comparands holds what is known of the variables that loops and fragments bind.
type comparands map[string]comparand

// comparand works out what e can be.
func (c *comparisons) comparand(e ast.Expr, bound comparands) comparand {
	switch e.Kind() {
	case ast.LiteralKind:
		if text, ok := e.AsLiteral().(types.String); ok {
			return comparand{literals: []word{{text: string(text), at: c.quoted(e.ID(), string(text))}}, complete: true}
		}
	case ast.IdentKind:
		return c.named(e, bound)
	case ast.SelectKind:
		name := e.AsSelect().FieldName()
		if object := cellib.ObjectOf(c.tree.GetType(e.AsSelect().Operand().ID())); object != nil {
			return comparand{name: "the " + name + " of a " + object.Type.TypeName(), varies: c.Fields[object.Field(name)]}
		}
	case ast.ListKind:
		return c.all(e.AsList().Elements(), bound)
	case ast.ComprehensionKind:
		return c.looped(e.AsComprehension(), bound)
	}
	switch name, args := call(e); {
	case name == operators.Conditional:
		then, otherwise := c.comparand(args[1], bound), c.comparand(args[2], bound)
		return comparand{name: cmp.Or(then.name, otherwise.name, "this"), varies: union(then.enumeration(), otherwise.enumeration())}
	case name == operators.Add && c.isList(e):
		return c.all(args, bound)
	case name == operators.Index && c.isList(args[0]), name == "distinct", name == "sort", name == "dyn", name == "string":
		if t := c.comparand(args[0], bound); t.varies != nil {
			return t
		}
	}
	return comparand{}
}

func (c *comparisons) named(e ast.Expr, bound comparands) comparand {
	t, isBound := bound[e.AsIdent()]
	node := c.variable(e, c.params)
	if isBound || node == nil {
		return t
	}
	v, known := node.Constant()
	if !known {
		return comparand{name: e.AsIdent(), varies: c.Of(node)}
	}
	texts, ok := cellib.StringsOf(v.CEL())
	at := c.spanOf(mention{id: e.ID()}, e.AsIdent())
	for _, text := range texts {
		t.literals = append(t.literals, word{text, at, true})
	}
	t.complete = ok
	return t
}

// all is the comparand of a list that is made of these parts.
func (c *comparisons) all(parts []ast.Expr, bound comparands) comparand {
	whole, values := comparand{complete: true}, &Enumeration{}
	for _, part := range parts {
		t := c.comparand(part, bound)
		whole.name, whole.literals, whole.complete = cmp.Or(whole.name, t.name), append(whole.literals, t.literals...), whole.complete && t.complete
		values = union(values, t.enumeration())
	}
	if !whole.complete {
		whole.varies = values
	}
	return whole
}

// looped is the comparand of cel.bind, map or filter.
func (c *comparisons) looped(loop ast.ComprehensionExpr, bound comparands) comparand {
	inner := c.inside(loop, bound)
	if isEmptyList(loop.IterRange()) {
		return c.comparand(loop.Result(), inner)
	}
	step := loop.LoopStep()
	if name, args := call(step); name == operators.Conditional {
		step = args[1]
	}
	if name, args := call(step); name == operators.Add && args[1].Kind() == ast.ListKind {
		t := c.comparand(args[1], inner)
		return comparand{name: t.name, varies: t.varies}
	}
	return comparand{}
}

// inside returns what is known of the variables within a loop. cel.bind is a loop over nothing.
func (c *comparisons) inside(loop ast.ComprehensionExpr, bound comparands) comparands {
	inner := comparands{}
	maps.Copy(inner, bound)
	inner[loop.AccuVar()], inner[loop.IterVar()], inner[loop.IterVar2()] = comparand{}, comparand{}, comparand{}
	if isEmptyList(loop.IterRange()) {
		inner[loop.AccuVar()] = c.comparand(loop.AccuInit(), bound)
	} else if c.isList(loop.IterRange()) {
		inner[cmp.Or(loop.IterVar2(), loop.IterVar())] = c.comparand(loop.IterRange(), bound)
	}
	return inner
}
