package compiler

import (
	"slices"

	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

var byDestinationOption = Option{Name: "by-destination", Doc: "Whether one approval of call.destinations holds for the rest of the session."}

// shapes returns the policy's account of what an answer is about, which its rules and beliefs share.
func (c *compiler) shapes() *policy.Shapes {
	if c.shapesRead != nil {
		return c.shapesRead
	}
	list := func(name string) *runtime.Node { return c.required(name, cellib.AtCall, cellib.StringsType) }
	number := func(name string) *runtime.Node { return c.required(name, cellib.AtCall, runtime.NumberType) }
	c.shapesRead = &policy.Shapes{
		Call: list(cellib.CallShapes), Blamed: list("blamed-shapes"), Sending: list("sending-shapes"), Destinations: list("call.destinations"),
		Untaught: number("chance-minded"), AfterRefusal: number("chance-minded-again"),
		Weight: number("approval-weight"), Borrowed: number("borrowed-weight"),
	}
	if d, err := c.lookup(ValueSpace, "shape-of-found", lang.Span{}); err == nil && d != nil {
		if fragment, ok := d.value.(*celgraph.Fragment); ok {
			c.shapesRead.Found = fragment.Call
		}
	}
	return c.shapesRead
}

// grain reads how narrowly a belief's answers apply. It is nil if they are about the belief's context alone.
func (d *definition) grain(b *policy.Belief) *policy.Grain {
	n := d.options["by-shape"]
	if n == nil || n.Source() == "false" {
		if by := d.options[byDestinationOption.Name]; by != nil {
			d.reject(by.Span, "missing-option", ":by-destination needs :by-shape")
		}
		return nil
	}
	grain := &policy.Grain{Shapes: d.compiler.shapes(), ByDestination: knownAs(d, d.options[byDestinationOption.Name], false)}
	if n.Source() == "true" {
		return grain
	}
	for _, name := range several(n) {
		f := need[*policy.Feature](d, "feature", name)
		if f != nil && !slices.Contains(b.Features, f) {
			d.reject(name.Span, "unknown-name", "%s is not a feature of %s", f.Name, d.Name)
		}
		grain.Within = append(grain.Within, f)
	}
	return grain
}

// checkStakes rejects stakes where nothing could weigh them.
func (d *definition) checkStakes(rule *policy.Rule) {
	n := d.options["stakes"]
	switch by := d.options[byDestinationOption.Name]; {
	case n == nil && by != nil:
		d.reject(by.Span, "missing-option", ":by-destination is for a rule with :stakes")
	case n == nil || rule.Decision == nil:
	case rule.Decision.Name != toolCall || rule.Action != wire.Ask:
		d.reject(n.Span, "bad-option", ":stakes is for a rule that asks about a tool call")
	case d.Layer == policy.Managed || d.compiler.untrusted(d.Layer):
		if d.compiler.bound != nil {
			d.compiler.warn(n.Span, "unweighed", "no dial or answer moves a managed or untrusted rule, so %s always asks", d.Name)
		}
	}
}

// stakes reads what a clause puts at risk: its own figure, or else the rule's.
func (r *clauseReader) stakes() {
	n, ofRule := r.options["stakes"], r.definition.options["stakes"]
	if n == nil {
		n = ofRule
	}
	switch {
	case n == nil:
	case ofRule == nil:
		r.reject(n.Span, "missing-option", "the rule needs :stakes of its own, for its first condition")
	case n.Kind == lang.CEL && r.element != nil:
		if fragment := r.function(n, r.element, runtime.NumberType); !r.failed {
			r.Stakes = func(f *runtime.Frame, found ref.Val) runtime.Value {
				return runtime.FromCEL(fragment.Call(f, []ref.Val{found}))
			}
		}
	default:
		node := r.expression(n, r.when, runtime.NumberType)
		if node == nil {
			return
		} else if dollars, fixed := node.Constant(); fixed && !(dollars.Num >= 0) {
			r.reject(n.Span, "type", ":stakes are dollars that could be lost, so they cannot be negative")
		}
		r.Stakes = func(f *runtime.Frame, _ ref.Val) runtime.Value { return f.Eval(node) }
	}
}

// linkShapes lets the decision on calls weigh its rules, if its utilities take in what they put at risk.
func (c *compiler) linkShapes(decision *policy.Decision, reached []bool) {
	if loss := c.variables[cellib.ExpectedLoss]; loss != nil && reached[loss.ID] {
		decision.Loss = loss
	}
	if decision.Loss != nil || slices.ContainsFunc(decision.Beliefs, func(b *policy.Belief) bool { return b.Grain != nil }) {
		decision.Shapes = c.shapes()
	}
}

// untaughtForm evaluates (untaught BELIEF).
func (c *compiler) untaughtForm(n *lang.Node, _ *scope) (partial.Value, error) {
	if len(n.Items) != 2 {
		return nil, lang.Errorf(n.Span, "syntax", "untaught is written (untaught BELIEF)")
	}
	b := (&definition{compiler: c}).yesOrNo(n.Items[1])
	if b == nil {
		return nil, errReported
	}
	return b.Untaught, nil
}
