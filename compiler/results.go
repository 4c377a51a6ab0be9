package compiler

import (
	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

type failureAdvice struct {
	class string
	text  *runtime.Node
}

func resultForms() []Form {
	return []Form{
		{
			Name: "result-rule", Usage: "(result-rule NAME :when `CEL` :matches \"REGEX\" :failure CLASS :advice \"TEXT\")", Space: "result-rule", compile: compileResultRule,
			Doc: "Classes a result, or advises the agent on it. The first rule that matches counts, and yours come before the shipped ones.",
			Options: []Option{
				{Name: "when", Doc: "The condition.", Required: true},
				{Name: "matches", Doc: "A regular expression that the output must also hold."},
				{Name: "failure", Doc: "The class, one of failure-classes, or CEL that gives one."},
				{Name: "advice", Doc: "What to tell the agent; by default, the class's advice."},
			},
		},
		{
			Name: "advice", Usage: "(advice CLASS \"TEXT\")", Space: "advice", least: 1, most: 1, compile: compileAdvice,
			Doc: "What to tell the agent after a failure of this class.",
		},
	}
}

func compileResultRule(d *definition) any {
	rule := &policy.ResultRule{
		Named:  d.Named,
		When:   d.condition(d.options["when"], cellib.AtResult),
		Advice: d.expression(d.options["advice"], cellib.AtResult, runtime.TextType),
	}
	switch class := d.options["failure"]; {
	case class == nil && d.options["advice"] == nil:
		d.reject(d.node.Span, "missing-option", "result-rule needs :failure or :advice, as in %s", d.form.Usage)
	case class != nil && (class.Kind == lang.Symbol || class.Kind == lang.String):
		rule.Failure = d.compiler.graph.Const(runtime.TextType, runtime.Text(d.failureClass(class)))
	default:
		rule.Failure = d.expression(class, cellib.AtResult, runtime.TextType)
	}
	if regex := d.options["matches"]; regex != nil {
		rule.When = d.andMatches(rule.When, regex)
	}
	return rule
}

func (d *definition) andMatches(when *runtime.Node, regex *lang.Node) *runtime.Node {
	expr := knownAs(d, regex, "")
	p, err := pattern.Compile(expr)
	if err != nil {
		d.reject(regex.Span, "bad-regex", "%v", err)
	}
	output, err := d.compiler.input("result.output", regex.Span)
	if !d.check(err) || d.failed {
		return nil
	}
	return policy.AndMatches(d.compiler.graph, when, output, expr, p)
}

func compileAdvice(d *definition) any {
	return failureAdvice{d.failureClass(d.node.Items[1]), d.expression(d.args[0], cellib.AtResult, runtime.TextType)}
}

// failureClass reads the name of a class. A shipped definition must outlive a user's edit of the list.
func (d *definition) failureClass(n *lang.Node) string {
	if classes := d.compiler.failureClasses(); classes != nil && !d.Shipped() {
		return d.oneOf(n, classes...)
	}
	return d.word(n)
}

func (c *compiler) failureClasses() []string { return c.requiredTable("failure-classes") }

func (c *compiler) linkResults() *policy.Results {
	r := &policy.Results{
		Masked:  c.required("mask-result", cellib.AtResult, runtime.BoolType),
		Classes: c.failureClasses(),
		Advice:  map[string]*runtime.Node{},
	}
	var added, rest []*policy.ResultRule
	for d, rule := range definitionsOf[*policy.ResultRule](c) {
		if !d.Shipped() && d.replaced == nil {
			added = append(added, rule)
		} else {
			rest = append(rest, rule)
		}
	}
	r.Rules = append(added, rest...)
	for _, advice := range valuesOf[failureAdvice](c) {
		r.Advice[advice.class] = advice.text
	}
	return r
}
