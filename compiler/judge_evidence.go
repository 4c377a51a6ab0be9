package compiler

import (
	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

func (c *compiler) linkReliability(d *definition, classifier *policy.Classifier) {
	b := classifier.AddLedger(c.graph)
	if b.CountsFile != "" {
		c.loadCounts(b, d.options["counts"].Span)
	}
	b.Index, c.Policy.Beliefs = len(c.Policy.Beliefs), append(c.Policy.Beliefs, b)
	if !c.judged[classifier.Informs] && !c.Diagnostics.Failed() {
		c.warn(classifier.Place, "unused", "no decision reads (judged %s ...), so %s is never weighed", classifier.Informs, classifier.Name)
	}
}

// judgedForm evaluates (judged BELIEF WORTH) to a list: the belief once the classifiers that inform it have been
// heard, and their objection or "". Each is heard only if (WORTH p lowest highest cost) is true.
func (c *compiler) judgedForm(n *lang.Node, s *scope) (partial.Value, error) {
	if len(n.Items) != 3 {
		return nil, lang.Errorf(n.Span, "syntax", "judged is written (judged BELIEF (lambda (p lowest highest cost) WORTH-ASKING))")
	}
	d := &definition{compiler: c}
	b, worth := d.yesOrNo(n.Items[1]), d.evalIn(n.Items[2], s)
	var panel []*policy.Classifier
	for _, other := range c.definitions {
		if informs := other.options["informs"]; other.is("classifier") && informs != nil && informs.Text == n.Items[1].Text {
			if classifier, err := c.force(other, other.Place); d.check(err) {
				panel = append(panel, classifier.(*policy.Classifier))
			}
		}
	}
	if d.failed || b == nil {
		return nil, errReported
	}
	if panel == nil {
		return partial.List{c.measures[b], ""}, nil
	}
	if c.judged == nil {
		c.judged = map[string]bool{}
	}
	c.judged[b.Name] = true
	p := b.Mean(c.graph)
	for _, classifier := range panel {
		if p = d.consult(classifier, p, worth, n.Items[2]); p == nil {
			return nil, errReported
		}
	}
	return partial.List{partial.Beta(b.Shifted(c.graph, p)), policy.Objections(c.graph, panel, p)}, nil
}

// consult returns the node for the probability p after a classifier, if it is worth hearing.
func (d *definition) consult(classifier *policy.Classifier, p *runtime.Node, worth partial.Value, at *lang.Node) *runtime.Node {
	c, m := d.compiler, d.compiler.evaluator.machine
	after := classifier.After(c.graph, p)
	v, err := m.Run(func() partial.Value {
		lowest, highest := classifier.Bounds(c.graph, p)
		wanted := m.Apply(worth, p, lowest, highest, classifier.Cost)
		return m.If(wanted, func() partial.Value { return after }, func() partial.Value { return p })
	})
	if !d.check(err) {
		return nil
	}
	return d.lower(v, at, anyOccasion, runtime.NumberType)
}
