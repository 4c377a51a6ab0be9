package compiler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// A Feature sorts events into a few named values.
type Feature struct {
	Named
	Values []string
	Cases  []Case
	Else   int // index in Values

	// Node gives the value as text, with its index in Num. The text is "" if only events can
	// supply the value, and this one did not.
	Node *runtime.Node
}

// A Case is one way for a feature to take a value.
type Case struct {
	Value int
	When  *runtime.Node // nil for else
	Place lang.Span
}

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
	f := &Feature{Named: d.Named}
	for i, pair := range body.Items[1:] {
		if len(pair.Items) != 2 {
			return d.reject(pair.Span, "syntax", "a case is written (VALUE `CEL`)")
		}
		value, when := pair.Items[0], pair.Items[1]
		next := Case{Value: f.include(d.word(value)), Place: value.Span}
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
		f.addNode(d.compiler.graph)
	}
	return f
}

// compileDeclaredFeature handles the reference's (feature NAME SPACE) at top level.
func compileDeclaredFeature(d *definition) any {
	space := d.eval(d.args[0])
	var defined *Feature
	if d.replaced != nil {
		shipped, err := d.compiler.force(d.replaced, d.Place)
		defined, _ = shipped.(*Feature)
		d.check(err)
	}
	if d.failed {
		return nil
	}
	return d.declare(defined, &stdlib.Feature{Name: d.Name, Space: space}, d.Place)
}

// declared returns the feature that a reference folder's list declares.
func (d *definition) declared(declaration *stdlib.Feature, at lang.Span) *Feature {
	c := d.compiler
	found, err := c.lookup("feature", declaration.Name, lang.Span{})
	if !d.check(err) {
		return nil
	} else if found != nil {
		return d.declare(found.value.(*Feature), declaration, at)
	}
	earlier := Find(c.supplied, declaration.Name)
	f := d.declare(earlier, declaration, at)
	if earlier == nil && f != nil {
		c.supplied = append(c.supplied, f)
	}
	return f
}

// declare widens a feature to a declaration's values. With no feature, it makes one that events supply.
func (d *definition) declare(f *Feature, declaration *stdlib.Feature, at lang.Span) *Feature {
	values, finite := stdlib.Support(declaration.Space)
	if !finite {
		d.reject(at, "type", "the values of feature %s must be cases or a finite space", declaration.Name)
		return nil
	}
	if f == nil {
		d.compiler.warn(at, "undefined-feature", "feature %s has no cases, so it is left out unless an event supplies it", declaration.Name)
		f = &Feature{Named: Named{Name: declaration.Name, Place: at}, Values: []string{""}, Cases: []Case{{Place: at}}}
		f.addNode(d.compiler.graph)
	}
	for _, value := range values {
		f.include(fmt.Sprint(value))
	}
	return f
}

func (f *Feature) include(value string) int {
	if !slices.Contains(f.Values, value) {
		f.Values = append(f.Values, value)
	}
	return slices.Index(f.Values, value)
}

func (f *Feature) variable() *runtime.Node { return f.Node }

// Value returns one of the feature's values as its node gives it.
func (f *Feature) Value(index int) runtime.Value {
	v := runtime.Text(f.Values[index])
	v.Num = float64(index)
	return v
}

func (f *Feature) addNode(g *runtime.Graph) {
	var conditions []*runtime.Node
	var values []runtime.Value
	for _, c := range f.Cases {
		values = append(values, f.Value(c.Value))
		if c.When != nil {
			conditions = append(conditions, c.When)
		}
	}
	f.Node = g.Add("feature "+f.Name, runtime.TextType, func(frame *runtime.Frame) runtime.Value {
		if supplied := cellib.ScopeOf(frame).Call.Features; len(supplied) > 0 {
			if value, ok := supplied[f.Name]; ok {
				return f.supply(value)
			}
		}
		for i, condition := range conditions {
			if v := frame.Eval(condition); v.True() {
				return values[i]
			} else if v.Failed() {
				return v
			}
		}
		return values[len(conditions)]
	}, conditions...)
}

func (f *Feature) supply(value string) runtime.Value {
	if i := slices.Index(f.Values, value); i >= 0 {
		return f.Value(i)
	}
	return runtime.Fail(f.Place, "feature %s has no value %q; it has %s", f.Name, value, strings.TrimPrefix(strings.Join(f.Values, ", "), ", "))
}
