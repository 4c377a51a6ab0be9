package compiler

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/runtime"
)

// A Rule settles a decision whenever its condition holds, before any belief is asked.
type Rule struct {
	Named
	Action       string
	When         *runtime.Node
	Reason       *runtime.Node // nil if it is always Wording
	Wording      string
	OverriddenBy []*Rule

	decision   *Decision
	strictness int
	overrides  []*definition
}

func ruleForms() []Form {
	return []Form{{
		Name: "rule", Usage: "(rule NAME :then block|ask|proceed :when `CEL` :reason \"TEXT\")", Space: "rule", compile: compileRule,
		Doc: "Settles the calls that it matches. Of the rules that match, the strictest wins, whatever their order.",
		Options: []Option{
			{Name: "then", Doc: "The action.", Required: true},
			{Name: "when", Doc: "The condition.", Required: true},
			{Name: "reason", Doc: "One sentence for the user or the agent: a string, or CEL that makes one."},
			{Name: "overrides", Doc: "The rule, or rules, that do not count when this one matches."},
			{Name: "for", Doc: "The decision that it belongs to; by default, tool-call."},
		},
	}}
}

func compileRule(d *definition) any {
	rule := &Rule{Named: d.Named}
	when := anyOccasion
	if name := d.options["for"]; name != nil {
		rule.decision = need[*Decision](d, "decision", name)
	} else if found, err := d.compiler.force(d.compiler.byName[qualifiedName{"decision", toolCall}], d.Place); d.check(err) {
		rule.decision = found.(*Decision)
	}
	if rule.decision != nil {
		when = rule.decision.occasion
		rule.Action = d.oneOf(d.options["then"], rule.decision.Order...)
		rule.strictness = slices.Index(rule.decision.Order, rule.Action)
	}
	rule.When = d.condition(d.options["when"], when)
	rule.Reason = d.expression(d.options["reason"], when, runtime.TextType)
	rule.Wording = "The rule " + d.Name + " applies."
	if rule.Reason != nil {
		if reason, fixed := rule.Reason.Constant(); fixed {
			rule.Wording, rule.Reason = safetext.Line(strings.Join(strings.Fields(reason.Text()), " ")), nil
		}
	}
	for _, name := range several(d.options["overrides"]) {
		if other := d.mention("rule", name); other == d {
			d.reject(name.Span, "cycle", "a rule cannot override itself")
		} else if other != nil {
			rule.overrides = append(rule.overrides, other)
		}
	}
	return rule
}

func (c *compiler) linkRules() {
	c.Policy.Rules = valuesOf[*Rule](c)
	for _, rule := range c.Policy.Rules {
		rule.decision.Rules = append(rule.decision.Rules, rule)
		for _, d := range rule.overrides {
			other, ok := d.value.(*Rule)
			if !ok {
				continue
			}
			if other.decision != rule.decision {
				d.reject(rule.Place, "type", "%s overrides %s, which belongs to another decision", rule.Name, other.Name)
			} else if rule.yieldsTo(other, map[*Rule]bool{}) {
				d.reject(rule.Place, "cycle", "%s and %s override each other, so neither would count", rule.Name, other.Name)
			} else {
				other.OverriddenBy = append(other.OverriddenBy, rule)
			}
		}
	}
}

// yieldsTo reports whether a chain of overrides leads from other to r.
func (r *Rule) yieldsTo(other *Rule, seen map[*Rule]bool) bool {
	if seen[r] {
		return false
	}
	seen[r] = true
	return slices.ContainsFunc(r.OverriddenBy, func(by *Rule) bool { return by == other || by.yieldsTo(other, seen) })
}
