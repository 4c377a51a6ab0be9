package celgraph

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
)

// An Impossibility is a comparison of an enumeration with a string that is none of its values.
type Impossibility struct {
	*lang.Diagnostic
	// Word is that string, if it is reached through a name. The diagnostic is then at the name.
	Word string
	// Recheck returns the diagnostic for the place where Word is written.
	Recheck func(lang.Span) *lang.Diagnostic
	// Hopeless is false if the name stands for a list that also holds possible values.
	Hopeless bool
}

// comparisons looks through one expression for impossibilities.
type comparisons struct {
	*Enumerations
	*unit
	found *[]Impossibility
}

// Impossible returns the impossibilities in the CEL of the files that are wanted.
func (es *Enumerations) Impossible(wanted func(lang.Span) bool) (found []Impossibility) {
	for _, u := range es.units {
		if wanted(u.source.Span) {
			c, bound := &comparisons{es, u, &found}, comparands{}
			if list := es.ranges[u]; list != nil {
				bound[u.params[0]] = comparand{name: u.params[0], varies: es.varying(list)}
			}
			c.visit(u.tree.Expr(), bound)
		}
	}
	return slices.DeleteFunc(found, func(i Impossibility) bool { return !wanted(i.Span) })
}

// varying is Of, but nil for a constant: comparing a setting with what it is not set to is no mistake.
func (es *Enumerations) varying(node *runtime.Node) *Enumeration {
	if _, known := node.Constant(); known {
		return nil
	}
	return es.Of(node)
}

// Compared returns an error if a node is an enumeration, and the word written at a place is none of its values.
func (es *Enumerations) Compared(subject string, node *runtime.Node, word string, at lang.Span) *lang.Diagnostic {
	if e := es.varying(node); e != nil {
		return e.Check(subject, word, at)
	}
	return nil
}

func (c *comparisons) visit(e ast.Expr, bound comparands) {
	if e.Kind() == ast.ComprehensionKind {
		loop := e.AsComprehension()
		c.visit(loop.IterRange(), bound)
		c.visit(loop.AccuInit(), bound)
		inner := c.inside(loop, bound)
		c.visit(loop.LoopStep(), inner)
		c.visit(loop.Result(), inner)
		return
	}
	switch name, args := call(e); name {
	case operators.Equals, operators.NotEquals, operators.In, "sets.contains", "sets.intersects", "sets.equivalent":
		left, right := c.comparand(args[0], bound), c.comparand(args[1], bound)
		c.compare(left, right)
		c.compare(right, left)
	case overloads.StartsWith, overloads.EndsWith, overloads.Contains, overloads.Matches:
		c.search(name, c.comparand(args[0], bound), c.comparand(args[1], bound))
	case operators.LogicalAnd:
		c.contradiction(e, bound)
	default:
		c.follow(c.fragments[name], args, bound)
	}
	children(e, nil, func(child ast.Expr, _ []string) { c.visit(child, bound) })
}

func (c *comparisons) compare(subject, written comparand) {
	if subject.varies == nil {
		return
	}
	hopeless := !slices.ContainsFunc(written.literals, func(w word) bool { return slices.Contains(subject.varies.Values, w.text) })
	for _, w := range written.literals {
		check := func(at lang.Span) *lang.Diagnostic { return subject.varies.Check(subject.name, w.text, at) }
		if slices.Contains(subject.varies.Values, w.text) {
			continue
		} else if w.named {
			*c.found = append(*c.found, Impossibility{check(w.at), w.text, check, hopeless})
		} else {
			*c.found = append(*c.found, Impossibility{Diagnostic: check(w.at)})
		}
	}
}

// contradiction finds two sides of an && that leave an enumeration no value to be.
func (c *comparisons) contradiction(and ast.Expr, bound comparands) {
	_, sides := call(and)
	left := c.demands(sides[0], bound)
	for subject, right := range c.demands(sides[1], bound) {
		allows := func(w word) bool {
			return slices.ContainsFunc(left[subject], func(other word) bool { return other.text == w.text })
		}
		if left[subject] != nil && !slices.ContainsFunc(right, allows) {
			problem := lang.Errorf(c.place(and.ID()), "contradiction", "this is never true: nothing is both %q and %q; for either, write ||", left[subject][0].text, right[0].text)
			*c.found = append(*c.found, Impossibility{Diagnostic: problem})
		}
	}
}

// demands returns, for each enumeration that a condition pins down, the words that it must be one of.
func (c *comparisons) demands(e ast.Expr, bound comparands) map[string][]word {
	demanded := map[string][]word{}
	switch name, args := call(e); name {
	case operators.LogicalAnd:
		demanded = c.demands(args[0], bound)
		maps.Copy(demanded, c.demands(args[1], bound))
	case operators.Equals, operators.In:
		// A name that a loop binds to each of several words stands for no one of them.
		written := c.comparand(args[1], bound)
		if written.complete && written.literals != nil && args[1].Kind() != ast.IdentKind && c.comparand(args[0], bound).varies != nil {
			demanded[c.shape(args[0]).text] = written.literals
		}
	}
	return demanded
}

func (c *comparisons) search(function string, subject, written comparand) {
	if subject.varies == nil || !written.complete || len(written.literals) != 1 {
		return
	}
	w := written.literals[0]
	holds := map[string]func(string, string) bool{
		overloads.StartsWith: strings.HasPrefix, overloads.EndsWith: strings.HasSuffix, overloads.Contains: strings.Contains,
		overloads.Matches: func(value, expression string) bool {
			matched, _ := regexp.MatchString(expression, value) // a bad one has been reported
			return matched
		},
	}[function]
	if !slices.ContainsFunc(subject.varies.Values, func(value string) bool { return holds(value, w.text) }) {
		*c.found = append(*c.found, Impossibility{Diagnostic: subject.varies.refuse(w.at, w.text, "%s(%q) is never true of %s", function, w.text, subject.name)})
	}
}

// follow looks through a fragment again, if something is known of what it is given.
func (c *comparisons) follow(f *Fragment, args []ast.Expr, bound comparands) {
	if f == nil {
		return
	}
	given := comparands{}
	for i, param := range f.Params {
		if t := c.comparand(args[i], bound); t.varies != nil || t.literals != nil {
			given[param.Name] = t
		}
	}
	if len(given) > 0 {
		(&comparisons{c.Enumerations, f.body, c.found}).visit(f.body.tree.Expr(), given)
	}
}

// quoted returns the place of a string literal, with its quotes.
func (o origin) quoted(id int64, text string) lang.Span {
	at := o.place(id)
	if end := at.Start + len(text) + len("''"); end < o.source.End && at.File.Text[at.Start+1:end-1] == text {
		at.End = end
	}
	return at
}

// Strings returns the strings that a piece of CEL spells out, in order.
func (c *Compiler) Strings(source *lang.Node) (texts []string) {
	var visit func(ast.Expr, []string)
	visit = func(e ast.Expr, _ []string) {
		if text, ok := e.AsLiteral().(types.String); ok {
			texts = append(texts, string(text))
		}
		children(e, nil, visit)
	}
	if tree := c.cache.parser(source.Text)().tree; tree != nil {
		visit(tree.Expr(), nil)
	}
	return texts
}
