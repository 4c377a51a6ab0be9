package compiler

import (
	"fmt"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

func featureForms() []Form {
	return []Form{{
		Name: "feature", Usage: "(feature NAME (cases (VALUE `CEL`) ... (VALUE else)))", Space: "feature", least: 1, most: 1, compile: compileFeature,
		Doc:     "Sorts events into values: that of the first true case.",
		Options: []Option{{Name: "informs", Doc: "The belief, or beliefs, whose features it joins."}},
	}}
}

func compileFeature(d *definition) any {
	for _, name := range several(d.options["informs"]) {
		d.mention("belief", name)
	}
	body := d.args[0]
	if body.Head() != "cases" {
		return compileDeclaredFeature(d)
	}
	f := &policy.Feature{Named: d.Named}
	for i, pair := range body.Items[1:] {
		if len(pair.Items) != 2 {
			return d.reject(pair.Span, "syntax", "a case is written (VALUE `CEL`)")
		}
		value, when := pair.Items[0], pair.Items[1]
		next := policy.Case{Value: f.Include(d.word(value)), Place: value.Span}
		isElse, isLast := when.Kind == lang.Symbol && when.Text == "else", i == len(body.Items)-2
		if !isElse {
			next.When = d.condition(when, anyOccasion)
		}
		if isElse && !isLast {
			d.reject(when.Span, "syntax", "else must be the last case")
		} else if isLast && !isElse {
			d.reject(body.Items[0].Span, "missing-else", "the last case must be (VALUE else), so that every event has a value")
		}
		f.Cases, f.Else = append(f.Cases, next), next.Value
	}
	if len(f.Cases) == 0 {
		d.reject(body.Span, "missing-else", "feature is written %s", d.form.Usage)
	}
	if !d.failed {
		f.AddNode(d.compiler.graph)
	}
	return f
}

// compileDeclaredFeature handles the reference's (feature NAME SPACE) at top level.
func compileDeclaredFeature(d *definition) any {
	space := d.eval(d.args[0])
	var defined *policy.Feature
	if d.replaced != nil {
		shipped, err := d.compiler.force(d.replaced, d.Place)
		defined, _ = shipped.(*policy.Feature)
		d.check(err)
	}
	if d.failed {
		return nil
	}
	return d.declare(defined, &partial.Feature{Name: d.Name, Space: space}, d.Place)
}

// declared returns the feature that a reference folder's list declares.
func (d *definition) declared(declaration *partial.Feature, at lang.Span) *policy.Feature {
	c := d.compiler
	found, err := c.lookup("feature", declaration.Name, lang.Span{})
	if !d.check(err) {
		return nil
	} else if found != nil {
		return d.declare(found.value.(*policy.Feature), declaration, at)
	}
	earlier := policy.Find(c.supplied, declaration.Name)
	f := d.declare(earlier, declaration, at)
	if earlier == nil && f != nil {
		c.supplied = append(c.supplied, f)
	}
	return f
}

// declare widens a feature to a declaration's values. With no feature, it makes one that events supply.
func (d *definition) declare(f *policy.Feature, declaration *partial.Feature, at lang.Span) *policy.Feature {
	values, finite := partial.Support(declaration.Space)
	if !finite {
		d.reject(at, "type", "the values of feature %s must be cases or a finite space", declaration.Name)
		return nil
	}
	if f == nil {
		d.compiler.warn(at, "undefined-feature", "feature %s has no cases, so it is left out unless an event supplies it", declaration.Name)
		f = &policy.Feature{Named: policy.Named{Name: declaration.Name, Place: at}, Values: []string{""}, Cases: []policy.Case{{Place: at}}}
		f.AddNode(d.compiler.graph)
	}
	for _, value := range values {
		f.Include(fmt.Sprint(value))
	}
	return f
}
