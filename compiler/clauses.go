package compiler

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// FoundName is what the reason of a rule that ranges over a list calls the text of what it found.
const FoundName = "found"

func clauseOptions() []Option {
	return []Option{
		{Name: "each", Doc: "A name for each element of :in. :when and :unless test it, and :reason has the first that was found."},
		{Name: "in", Doc: "The list that :each ranges over, such as call.commands or call.writes."},
		{Name: "when", Doc: "The condition.", Required: true},
		{Name: "unless", Doc: "A condition under which it does not match after all."},
		{Name: "stakes", Doc: "The dollars at risk. The rule then asks only when that is worth it, and learns from the answers."},
		{Name: "reason", Doc: "One sentence for the user or the agent: a string, or CEL that makes one."},
	}
}

// RuleClauses returns the forms that may stand inside a rule.
func RuleClauses() []Form {
	return []Form{{
		Name: "or", Usage: "(or :each NAME :in LIST :when `CEL` :unless `CEL`)", Options: clauseOptions(),
		Doc: "Another way for the rule to match. It has the rule's :reason and :stakes unless it gives its own.",
	}}
}

// clauses reads the rule's own condition, and then that of each (or ...) in it.
func (d *definition) clauses(when cellib.Occasion) []policy.Clause {
	written := []clause{d.clause}
	for _, n := range d.args {
		if form := FormAmong(RuleClauses(), n.Head()); form != nil {
			written = append(written, d.parseClause(form, n, n.Items[1:]))
		} else {
			d.reject(n.Span, "syntax", "this does not belong here: write %s", d.form.Usage)
		}
	}
	ranges := slices.ContainsFunc(written, func(c clause) bool { return c.options["each"] != nil })
	var clauses []policy.Clause
	for _, w := range written {
		r := clauseReader{definition: d, options: w.options, when: when}
		if r.rangeOver(); w.options["when"] != nil && !r.unranged {
			r.condition()
			r.stakes()
			r.reason(cmp.Or(w.options["reason"], d.options["reason"]), ranges)
			clauses = append(clauses, r.Clause)
		}
	}
	return clauses
}

type clauseReader struct {
	policy.Clause
	*definition
	options  map[string]*lang.Node
	when     cellib.Occasion
	element  []celgraph.Param // the one that :each names, if any
	unranged bool             // :each could not be read, so its name would be unknown in the rest
}

func (r *clauseReader) rangeOver() {
	each, in := r.options["each"], r.options["in"]
	if each == nil && in == nil {
		return
	}
	r.unranged = true
	if each == nil || in == nil {
		r.reject(cmp.Or(each, in).Span, "missing-option", ":each and :in go together, as in :each c :in call.commands")
		return
	}
	name := CELName(each.Text)
	if each.Kind != lang.Symbol || strings.ContainsFunc(name, isNotInName) || name == FoundName {
		r.reject(each.Span, "syntax", ":each takes a plain name other than %s, such as c or path", FoundName)
		return
	}
	if r.Among = r.expression(asCEL(in), r.when); r.Among == nil {
		return
	}
	switch typ := r.Among.Type; typ.Kind() {
	case types.ListKind:
		r.element, r.unranged = []celgraph.Param{{Name: name, Type: typ.Parameters()[0]}}, false
	case types.DynKind:
		r.element, r.unranged = []celgraph.Param{{Name: name, Type: types.DynType}}, false
	default:
		r.reject(in.Span, "type", "got %s, want a list", typ)
	}
}

func isNotInName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// asCEL lets a list that the event provides, such as taint.flows, be named without backticks, as a defined one can.
func asCEL(n *lang.Node) *lang.Node {
	if n.Kind != lang.Symbol || !strings.Contains(n.Text, ".") || strings.Contains(n.Text, "-") {
		return n
	}
	return &lang.Node{Kind: lang.CEL, Text: n.Text, Span: lang.Span{File: n.File, Start: n.Start - len("`"), End: n.End}}
}

func (r *clauseReader) condition() {
	tests := []celgraph.Test{r.test(r.options["when"])}
	if unless := r.options["unless"]; unless != nil {
		tests = append(tests, r.test(unless))
		tests[1].Negated = true
	}
	switch cel := r.compiler.cel; {
	case r.failed:
	case r.Among != nil:
		r.Found, r.When = cel.Search(r.Among, tests, r.options["in"].Span)
	case len(tests) == 2:
		r.When = cel.Unless(tests[0].Node, tests[1].Node)
	default:
		r.When = tests[0].Node
	}
}

func (r *clauseReader) test(n *lang.Node) celgraph.Test {
	if r.element == nil || n.Kind != lang.CEL {
		return celgraph.Test{Node: r.definition.condition(n, r.when)}
	}
	return celgraph.Test{Body: r.function(n, r.element, types.BoolType), Place: n.Span}
}

// function compiles CEL that reads what the clause binds.
func (r *clauseReader) function(n *lang.Node, params []celgraph.Param, want *types.Type) *celgraph.Fragment {
	f, err := r.compiler.cel.Fragment(r.Name, params, n)
	if !r.check(err) || r.lower(f.Node(), n, r.when) == nil {
		return nil
	}
	if f.Result.Kind() != types.DynKind && !runtime.Fits(f.Result, want) {
		r.reject(n.Span, "type", "got %s, want %s", f.Result, want)
	}
	return f
}

func (r *clauseReader) reason(n *lang.Node, bindsFound bool) {
	r.Wording = "The rule " + r.Name + " applies."
	if n == nil {
		return
	}
	if bindsFound && n.Kind == lang.CEL {
		f := r.function(n, append([]celgraph.Param{{Name: FoundName, Type: types.StringType}}, r.element...), runtime.TextType)
		if !r.failed {
			r.Reason = policy.Citing(f.Call)
		}
	} else if node := r.expression(n, r.when, runtime.TextType); node != nil {
		if reason, fixed := node.Constant(); fixed {
			r.Wording = safetext.Line(strings.Join(strings.Fields(reason.Text()), " "))
		} else {
			r.Reason = func(f *runtime.Frame, _ ref.Val) string { return f.Eval(node).Text() }
		}
	}
}
