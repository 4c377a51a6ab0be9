package compiler

import (
	"cmp"
	"slices"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// toolCall names the decision that answers call events.
const toolCall = "tool-call"

func decisionForms() []Form {
	return []Form{{
		Name: "decision", Usage: "(decision NAME (ACTION UTILITY) ...)", Space: "decision", least: 1, most: unlimited, compile: compileDecision,
		Doc: "Chooses the action with the highest expected utility. tool-call decides calls; others are served by name.",
		Options: []Option{
			{Name: "action", Doc: "The action to take, if not simply `best`, the one with the highest utility."},
			{Name: "cause", Doc: "A word for why. It may use `best` and `action`."},
			{Name: "reason", Doc: "One sentence for why. It may use `best`, `action` and `cause`."},
			{Name: "order", Doc: "The actions from loosest to strictest; by default as listed, with proceed, ask and block in that order."},
			{Name: "on-error", Doc: "The least that an evaluation error leads to; by default ask, or else the strictest action."},
		},
	}}
}

func compileDecision(d *definition) any {
	decision, when := &policy.Decision{Named: d.Named}, occasionOfDecision(d.Name)
	for _, pair := range d.args {
		var allowed *runtime.Node
		if len(pair.Items) == 4 && pair.Items[2].Source() == ":when" {
			allowed = d.condition(pair.Items[3], when)
		} else if len(pair.Items) != 2 {
			return d.reject(pair.Span, "syntax", "an action is written (NAME UTILITY), or (NAME UTILITY :when CONDITION)")
		}
		name := d.word(pair.Items[0])
		if slices.Contains(decision.Order, name) {
			d.reject(pair.Items[0].Span, "duplicate", "action %s is listed twice", name)
		}
		decision.Order = append(decision.Order, name)
		decision.Actions = append(decision.Actions, policy.Action{Name: name, Utility: d.expression(pair.Items[1], when, runtime.NumberType), When: allowed})
	}
	d.orderActions(decision)
	if d.failed {
		return nil
	}
	decision.Best = decision.Weigh(d.compiler.graph)
	s := (*scope)(nil).bind("best", decision.Best)
	word := func(option string) *runtime.Node {
		return d.lower(d.evalIn(d.options[option], s), d.options[option], when, runtime.TextType)
	}
	decision.Action = cmp.Or(word("action"), decision.Best)
	s = s.bind("action", decision.Action)
	decision.Cause = word("cause")
	if decision.Cause != nil {
		s = s.bind("cause", decision.Cause)
	}
	if !d.failed {
		decision.Reason = word("reason")
	}
	return decision
}

func occasionOfDecision(name string) cellib.Occasion {
	if name == toolCall {
		return cellib.AtCall
	}
	return cellib.AtDecide
}

func (d *definition) orderActions(decision *policy.Decision) {
	verdicts := []string{wire.Proceed, wire.Ask, wire.Block}
	isVerdicts := !slices.ContainsFunc(decision.Order, func(name string) bool { return !slices.Contains(verdicts, name) })
	switch stated := d.options["order"]; {
	case d.Name == toolCall && (!isVerdicts || stated != nil || d.options["on-error"] != nil):
		d.reject(d.Place, "type", "%s chooses among proceed, ask and block, and takes no :order or :on-error", toolCall)
	case stated != nil:
		var order []string
		for _, name := range several(stated) {
			order = append(order, d.oneOf(name, decision.Order...))
		}
		if !d.failed && !slices.Equal(slices.Sorted(slices.Values(order)), slices.Sorted(slices.Values(decision.Order))) {
			d.reject(stated.Span, "syntax", ":order must list each action once")
		}
		decision.Order = order
	case isVerdicts && d.Name == toolCall:
		decision.Order = verdicts
	case isVerdicts:
		slices.SortFunc(decision.Order, func(a, b string) int { return wire.Strictness(a) - wire.Strictness(b) })
	}
	decision.OnError = d.oneOf(d.options["on-error"], decision.Order...)
	if decision.OnError == "" && !d.failed {
		decision.OnError = decision.Order[len(decision.Order)-1]
		if slices.Contains(decision.Order, wire.Ask) {
			decision.OnError = wire.Ask
		}
	}
}

func (c *compiler) linkDecisions() {
	c.linkRules()
	c.linkShadows()
	c.confineRules()
	p := c.Policy
	p.Decisions = valuesOf[*policy.Decision](c)
	p.ToolCall = policy.Find(p.Decisions, toolCall)
	if p.ToolCall != nil {
		p.ToolCall.Script, p.CanAsk = c.script(), c.required("can-ask", cellib.AtCall, types.BoolType)
	}
	for _, decision := range p.Decisions {
		slices.SortStableFunc(decision.Rules, func(a, b *policy.Rule) int { return decision.Strictness(b.Action) - decision.Strictness(a.Action) })
		var conditions []*runtime.Node
		for _, rule := range decision.Rules {
			conditions = append(conditions, rule.When)
		}
		decision.Selector = c.cel.Selector(conditions)

		roots := append(slices.Clip(conditions), decision.Action, decision.Cause, decision.Reason)
		for _, action := range decision.Actions {
			roots = append(roots, action.Utility, action.When)
		}
		reached := c.reachable(roots)
		for _, f := range p.Features {
			// A call records every feature that it can, since a later policy may have a use for it.
			if reached[f.Node.ID] || decision == p.ToolCall && c.occasionsOf(f.Node)&cellib.AtCall != 0 {
				decision.Features = append(decision.Features, f)
			}
		}
		for _, b := range p.Beliefs {
			if reached[b.Node.ID] {
				decision.Beliefs = append(decision.Beliefs, b)
			}
		}
		if decision == p.ToolCall {
			c.linkShapes(decision, reached)
		}
	}
	for _, f := range p.Features {
		if when := c.occasionsOf(f.Node); when&(cellib.AtCall|cellib.AtDecide|cellib.AtRoute) == 0 {
			_ = c.report(c.available(f.Node, cellib.AtCall, f.Place))
		}
	}
}

// script returns the nodes through which rules see a shell call.
func (c *compiler) script() *policy.Script {
	input, _ := c.input("call.input", lang.Span{}) // it needs no definition, and so cannot fail
	return &policy.Script{
		Commands: c.required("call.commands", cellib.AtCall),
		Text:     c.required("call.command", cellib.AtCall, runtime.TextType),
		Input:    input,
		Identity: c.Policy.CallIdentity,
	}
}
