package compiler

import (
	"slices"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

func beliefForms() []Form {
	return []Form{
		{
			Name: "belief", Usage: "(belief NAME :features (FEATURE ...) :prior (measure unit :beta 2 2))", Space: ValueSpace, compile: compileBelief,
			Doc: "Learns how often something is true, how it turns out or how large it is, averaging over which features matter. Its name stands for its measure in the event's context.",
			Options: []Option{
				{Name: "features", Doc: "Its features, besides those that say that they inform it."},
				{Name: "refined-by", Doc: "More features, added since it was answered. An answer that has their else values counts for all of their values."},
				{Name: "extend", Doc: "A list of (feature NAME SPACE) declarations that join its features."},
				{Name: "prior", Doc: "The Beta, Dirichlet or Gamma measure of a context before any evidence; by default a uniform Beta."},
				{Name: "outcomes", Doc: "Makes it a Dirichlet over these names, which start equal. (chance BELIEF OUTCOME) reads one."},
				{Name: "amount", Doc: "Makes it a Gamma over the mean of an amount, which starts at this one."},
				{Name: "usage", Doc: "The field of usage events that teaches an amount, such as output_tokens."},
				{Name: "half-life", Doc: "The time in which evidence loses half its weight, such as \"30d\"."},
				{Name: "edge-prior", Doc: "The chance, before any evidence, that a feature matters; by default 0.5."},
				{Name: "confidence", Doc: "The most answers that all other evidence is worth beside a context's own."},
				{Name: "yes", Doc: "Which answer counts as yes: approved (the default) or refused."},
				{Name: "learns-from", Doc: "The causes of the verdicts whose answers teach it; by default, all that teach no other."},
				{Name: "by-shape", Doc: "Whether an answer is about the call's shape in its project: true, or features that must be the same too."},
				byDestinationOption,
				{Name: "per", Doc: "A string: there is a belief for each value, such as each model."},
				{Name: "borrow", Doc: "The most answers that the other values of :per are worth in a context; by default 3."},
				{Name: "counts", Doc: "The .counts.json file of its trained counts."},
				{Name: "base-rate", Doc: "The share of yeses in real life. Its trained counts are weighted to have that share; answers are not."},
				{Name: "also-counts", Doc: "Other features for bdsl train to count, for policies that add them."},
				{Name: "label", Doc: "For bdsl train: whether a recorded call counts as yes."},
				{Name: "label-when", Doc: "For bdsl train: whether a recorded call counts at all."},
			},
		},
		priorForm(),
	}
}

func compileBelief(d *definition) any {
	b := &policy.Belief{
		Named:      d.Named,
		Features:   d.beliefFeatures(),
		HalfLife:   d.duration(d.options["half-life"]),
		Refusal:    d.oneOf(d.options["yes"], "approved", "refused") == "refused",
		Subject:    d.expression(d.options["per"], anyOccasion, runtime.TextType),
		Label:      d.condition(d.options["label"], cellib.AtTraining),
		LabelWhen:  d.condition(d.options["label-when"], cellib.AtTraining),
		Confidence: d.expression(d.options["confidence"], anyOccasion, runtime.NumberType),
		CountsFile: knownAs(d, d.options["counts"], ""),
		BaseRate:   knownAs(d, d.options["base-rate"], 0.0),
	}
	d.beliefPrior(b)
	d.checkOver(b)
	b.Stated, b.Borrow = d.statedPriors(b), d.borrow()
	if rate := d.options["base-rate"]; rate != nil && !d.failed && !(b.BaseRate > 0 && b.BaseRate < 1) {
		d.reject(rate.Span, "type", ":base-rate is a probability above 0 and below 1")
	}
	for _, cause := range several(d.options["learns-from"]) {
		b.LearnsFrom = append(b.LearnsFrom, d.word(cause))
	}
	for _, name := range several(d.options["refined-by"]) {
		b.Refinements = append(b.Refinements, need[*policy.Feature](d, "feature", name))
	}
	b.Grain, b.Counted = d.grain(b), slices.Clone(b.Features)
	for _, name := range several(d.options["also-counts"]) {
		b.Counted = withFeature(b.Counted, need[*policy.Feature](d, "feature", name))
	}
	if !d.failed {
		b.AddNodes(d.compiler.graph)
		d.compiler.measures[b] = measureOf(b)
	}
	return b
}

func (d *definition) borrow() float64 {
	const usual = 3.0
	given := d.options["borrow"]
	worth := knownAs(d, given, usual)
	if given != nil && (d.options["per"] == nil || !(worth >= 0 && worth <= policy.MaxCounted)) {
		d.reject(given.Span, "type", ":borrow goes with :per, and is a number of answers from 0 to %g", policy.MaxCounted)
	}
	if d.options["per"] == nil {
		return 0
	}
	return worth
}

func (d *definition) beliefFeatures() []*policy.Feature {
	var features []*policy.Feature
	add := func(f *policy.Feature, at lang.Span) {
		features = withFeature(features, f)
		if len(features) > belief.MaxFeatures && !d.failed {
			d.reject(at, "limit", "this gives belief %s more than %d features, the most that can be averaged exactly", d.Name, belief.MaxFeatures)
		}
	}
	for _, name := range slices.Concat(several(d.options["features"]), several(d.options["refined-by"])) {
		add(need[*policy.Feature](d, "feature", name), name.Span)
	}
	if extend := d.options["extend"]; extend != nil {
		at := extend.Span
		if list := d.compiler.byName[qualifiedName{ValueSpace, extend.Text}]; list != nil {
			at = list.Place
		}
		v := d.eval(extend)
		declarations, isList := v.(partial.List)
		for _, item := range declarations {
			if declaration, ok := item.(*partial.Feature); ok {
				add(d.declared(declaration, at), at)
			} else {
				isList = false
			}
		}
		if v != nil && !isList {
			d.reject(at, "type", "expected a list of (feature NAME SPACE) declarations")
		}
	}
	for _, other := range d.compiler.definitions {
		if other.is("feature") && slices.ContainsFunc(several(other.options["informs"]), func(n *lang.Node) bool { return n.Text == d.Name }) {
			if f, err := d.compiler.force(other, other.Place); d.check(err) {
				add(f.(*policy.Feature), other.Place)
			}
		}
	}
	return features
}

func withFeature(features []*policy.Feature, f *policy.Feature) []*policy.Feature {
	if f == nil || slices.Contains(features, f) {
		return features
	}
	return append(features, f)
}
