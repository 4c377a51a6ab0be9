package compiler

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

func priorForm() Form {
	return Form{
		Name: "prior", Usage: "(prior BELIEF (FEATURE VALUE) ... :at-least PROBABILITY :stakes DOLLARS)", Space: "prior",
		least: 1, most: unlimited, compile: compilePrior,
		Doc: "States what you know of a belief where features have these values. Your answers still move it.",
		Options: []Option{
			{Name: "at-least", Doc: "The belief starts no lower than this there."},
			{Name: "at-most", Doc: "The belief starts no higher than this there."},
			{Name: "outcome", Doc: "The outcome whose chance it bounds, for a belief over several."},
			{Name: "until", Doc: "Its bounds give way in a context with this many trained cases; at 1 they fill only those with none."},
			{Name: "stakes", Doc: "What it costs there, in dollars, if the belief is true. (stakes BELIEF) is the highest that applies."},
		},
	}
}

// priorName names a prior after all that it is about, so that a user's can replace a shipped one.
func priorName(d *definition) string {
	var pairs []string
	for _, pair := range d.args {
		if len(pair.Items) == 2 {
			pairs = append(pairs, fmt.Sprintf("(%s %s)", pair.Items[0].Text, pair.Items[1].Text))
		}
	}
	slices.Sort(pairs)
	if outcome := d.options["outcome"]; outcome != nil {
		pairs = append(pairs, ":outcome "+outcome.Text)
	}
	return d.Name + " " + strings.Join(pairs, " ")
}

func compilePrior(d *definition) any {
	d.mention("belief", d.node.Items[1])
	prior := &policy.Prior{
		Named:   d.Named,
		AtLeast: knownAs(d, d.options["at-least"], 0.0),
		AtMost:  knownAs(d, d.options["at-most"], math.Inf(1)),
		Outcome: d.word(d.options["outcome"]),
		Stakes:  knownAs(d, d.options["stakes"], 0.0),
		Until:   knownAs(d, d.options["until"], math.Inf(1)),
		Values:  map[*policy.Feature]string{},
	}
	if prior.Until <= 0 && !d.failed {
		d.reject(d.options["until"].Span, "type", ":until is a number of trained cases, above 0")
	}
	var nodes []*runtime.Node
	var values []string
	for _, pair := range d.args {
		if len(pair.Items) != 2 {
			return d.reject(pair.Span, "syntax", "a prior's condition is written (FEATURE VALUE)")
		}
		if f := need[*policy.Feature](d, "feature", pair.Items[0]); f != nil {
			// A prior must outlive a later layer's edit of its feature.
			prior.Values[f], prior.First = d.word(pair.Items[1]), cmp.Or(prior.First, f)
			if d.Layer >= f.Layer {
				d.oneOf(pair.Items[1], f.Values...)
			}
			nodes, values = append(nodes, f.Node), append(values, prior.Values[f])
		}
	}
	prior.AddNode(d.compiler.graph, nodes, values)
	return prior
}

// statedPriors returns the priors of the belief d. The last wins a conflict: a later layer's over
// an earlier one's, and then the highest lower bound.
func (d *definition) statedPriors(b *policy.Belief) []*policy.Prior {
	var priors []*policy.Prior
	for _, other := range d.compiler.definitions {
		if other.is("prior") && other.node.Items[1].Text == d.Name {
			if prior, err := d.compiler.force(other, other.Place); d.check(err) && d.suits(b, prior.(*policy.Prior), other) {
				priors = append(priors, prior.(*policy.Prior))
			}
		}
	}
	slices.SortStableFunc(priors, func(a, b *policy.Prior) int {
		return cmp.Or(cmp.Compare(a.Layer, b.Layer), cmp.Compare(a.AtLeast, b.AtLeast))
	})
	return priors
}

// suits checks a prior, which stated defines, against what its belief is over.
func (d *definition) suits(b *policy.Belief, prior *policy.Prior, stated *definition) bool {
	at, outcome := stated.node.Span, stated.options["outcome"]
	bounded := prior.AtLeast > 0 || !math.IsInf(prior.AtMost, 1)
	ordered := prior.AtLeast >= 0 && prior.AtMost > 0 && prior.AtLeast <= prior.AtMost && !math.IsInf(prior.AtLeast, 1)
	switch {
	case b.Over == policy.OverAmount && !ordered:
		d.reject(at, "type", ":at-least and :at-most are amounts above 0, in that order")
	case b.Over != policy.OverAmount && (!ordered || prior.AtLeast >= 1 || prior.AtMost > 1 && !math.IsInf(prior.AtMost, 1)):
		d.reject(at, "type", ":at-least and :at-most are probabilities between 0 and 1, in that order; for a certainty, write a rule")
	case b.Over == policy.OverOutcomes && outcome == nil && bounded:
		d.reject(at, "missing-option", "say which :outcome this bounds: one of %s", strings.Join(b.Outcomes, ", "))
	case b.Over != policy.OverOutcomes && outcome != nil:
		d.reject(outcome.Span, "type", "%s has no outcomes", b.Name)
	default:
		d.oneOf(outcome, b.Outcomes...)
	}
	return !d.failed
}

// stakesForm evaluates (stakes BELIEF).
func (c *compiler) stakesForm(n *lang.Node, _ *scope) (partial.Value, error) {
	if len(n.Items) != 2 {
		return nil, lang.Errorf(n.Span, "syntax", "stakes is written (stakes BELIEF)")
	}
	b := need[*policy.Belief](&definition{compiler: c}, "belief", n.Items[1])
	if b == nil {
		return nil, errReported
	}
	return c.evaluator.machine.Run(func() partial.Value {
		m, highest := c.evaluator.machine, partial.Value(0.0)
		for _, prior := range slices.SortedFunc(slices.Values(b.Stated), func(a, b *policy.Prior) int { return cmp.Compare(a.Stakes, b.Stakes) }) {
			if prior.Stakes > 0 {
				highest = m.If(prior.When, func() partial.Value { return prior.Stakes }, func() partial.Value { return highest })
			}
		}
		return highest
	})
}
