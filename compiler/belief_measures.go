package compiler

import (
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// This file settles what a belief is over, and what expressions can read of it.

const maxOutcomes = 64

// beliefPrior sets what the belief is over, and its prior.
func (d *definition) beliefPrior(b *policy.Belief) {
	b.Prior = belief.Prior{Alpha: 1, Beta: 1, Edge: knownAs(d, d.options["edge-prior"], 0.5)}
	given := slices.DeleteFunc([]*lang.Node{d.options["prior"], d.options["outcomes"], d.options["amount"]}, func(n *lang.Node) bool { return n == nil })
	switch {
	case len(given) > 1:
		d.reject(given[1].Span, "syntax", "a belief takes only one of :prior, :outcomes and :amount")
	case d.options["prior"] != nil:
		d.measurePrior(b, given[0])
	case d.options["outcomes"] != nil:
		b.Over = policy.OverOutcomes
		for _, name := range several(given[0]) {
			b.Outcomes, b.OutcomePrior = append(b.Outcomes, d.word(name)), append(b.OutcomePrior, 1)
		}
	case d.options["amount"] != nil:
		typical := knownAs(d, given[0], 1.0)
		if b.Over, b.Prior.Beta = policy.OverAmount, 1/typical; !(typical > 0) {
			d.reject(given[0].Span, "type", ":amount is a typical amount, above 0")
		}
	}
	if d.failed {
		return
	}
	if _, err := belief.Fit(0, b.Prior, nil); err != nil {
		d.reject(d.Place, "type", "%v", err)
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(b.Outcomes)))
	if n := len(b.Outcomes); b.Over == policy.OverOutcomes && (n < 2 || n > maxOutcomes || len(distinct) < n || distinct[0] == "") {
		d.reject(given[0].Span, "type", "a belief has from 2 to %d outcomes, each with a name of its own", maxOutcomes)
	}
}

func (d *definition) measurePrior(b *policy.Belief, n *lang.Node) {
	v := d.eval(n)
	if v == nil {
		return
	}
	family, categories, parameters := partial.Parameters(v)
	plain, known := plainValue(partial.List{categories, parameters})
	if family == "" || !known {
		d.reject(n.Span, "type", "a prior is a Beta, Dirichlet or Gamma measure that depends on no dial, such as (measure unit :beta 2 2)")
		return
	}
	var numbers []float64
	for _, x := range plain.([]any)[1].([]any) {
		numbers = append(numbers, x.(float64))
	}
	if family == "dirichlet" {
		b.Over, b.OutcomePrior = policy.OverOutcomes, numbers
		for _, category := range plain.([]any)[0].([]any) {
			b.Outcomes = append(b.Outcomes, fmt.Sprint(category))
		}
		return
	}
	if b.Prior.Alpha, b.Prior.Beta = numbers[0], numbers[1]; family == "gamma" {
		b.Over = policy.OverAmount
	}
}

// checkOver rejects the options that make no sense of what the belief is over.
func (d *definition) checkOver(b *policy.Belief) {
	for _, name := range []string{"yes", "learns-from", "by-shape", "base-rate", "label", "label-when"} {
		if option := d.options[name]; option != nil && b.Over != policy.OverYesOrNo {
			d.reject(option.Span, "type", ":%s is only for a belief over a yes or a no", name)
		}
	}
	usage := d.options["usage"]
	if b.Usage = d.oneOf(usage, wire.Quantities()...); usage != nil && b.Over != policy.OverAmount {
		d.reject(usage.Span, "type", ":usage is only for a belief over an amount")
	} else if usage != nil && b.Subject != nil {
		d.check(d.compiler.available(b.Subject, cellib.AtRoute, d.options["per"].Span))
	}
}

// measureOf returns what a belief's name stands for.
func measureOf(b *policy.Belief) partial.Value {
	switch b.Over {
	case policy.OverAmount:
		return partial.Gamma(b.Alpha, b.Beta)
	case policy.OverOutcomes:
		var categories, alphas partial.List
		for i, name := range b.Outcomes {
			categories, alphas = append(categories, partial.Symbol(name)), append(alphas, b.Alphas[i])
		}
		return partial.Dirichlet(categories, alphas)
	}
	return partial.Beta(b.Alpha, b.Beta)
}

// yesOrNo returns the belief that n names, which must be over a yes or a no.
func (d *definition) yesOrNo(n *lang.Node) *policy.Belief {
	b := need[*policy.Belief](d, "belief", n)
	if b != nil && b.Over != policy.OverYesOrNo {
		d.reject(n.Span, "type", "this needs a belief over a yes or a no, which %s is not", b.Name)
		return nil
	}
	return b
}

// chanceForm evaluates (chance BELIEF OUTCOME).
func (c *compiler) chanceForm(n *lang.Node, _ *scope) (partial.Value, error) {
	if len(n.Items) != 3 {
		return nil, lang.Errorf(n.Span, "syntax", "chance is written (chance BELIEF OUTCOME)")
	}
	d := &definition{compiler: c}
	b := need[*policy.Belief](d, "belief", n.Items[1])
	if b == nil {
		return nil, errReported
	} else if b.Over != policy.OverOutcomes {
		return nil, lang.Errorf(n.Span, "type", "%s has no outcomes; write (mean %[1]s)", b.Name)
	}
	outcome := d.oneOf(n.Items[2], b.Outcomes...)
	if d.failed {
		return nil, errReported
	}
	return b.Chance(c.graph, slices.Index(b.Outcomes, outcome)), nil
}

// basisForm evaluates (basis BELIEF) and (basis BELIEF PART).
func (c *compiler) basisForm(n *lang.Node, _ *scope) (partial.Value, error) {
	if len(n.Items) < 2 || len(n.Items) > 3 {
		return nil, lang.Errorf(n.Span, "syntax", "basis is written (basis BELIEF) or (basis BELIEF PART)")
	}
	d, part := &definition{compiler: c}, ""
	b := need[*policy.Belief](d, "belief", n.Items[1])
	if len(n.Items) == 3 {
		part = d.oneOf(n.Items[2], policy.BasisParts()...)
	}
	if d.failed || b == nil {
		return nil, errReported
	}
	return b.BasisNode(c.graph, part), nil
}
