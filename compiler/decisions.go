package compiler

import (
	"cmp"
	"slices"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// toolCall names the decision that answers call events.
const toolCall = "tool-call"

// Utilities that differ by less than this are a tie: they are equal but for rounding.
const tieTolerance = 1e-12

// A Decision chooses among actions: by its rules if one matches, and otherwise by expected utility.
type Decision struct {
	Named
	Actions []Action // ties go to the earliest
	Order   []string // the actions' names, loosest first
	OnError string   // the least that an evaluation error leads to

	Action        *runtime.Node
	Cause, Reason *runtime.Node // may be nil

	Rules    []*Rule // strictest first
	Features []*Feature
	Beliefs  []*Belief

	selector *celgraph.Selector
	occasion cellib.Occasion
	fixed    map[string]float64 // the utilities, if they are constants
}

// An Action is one thing that a decision may choose.
type Action struct {
	Name    string
	Utility *runtime.Node
}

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
	decision := &Decision{Named: d.Named, occasion: cellib.AtDecide}
	if d.Name == toolCall {
		decision.occasion = cellib.AtCall
	}
	for _, pair := range d.args {
		if len(pair.Items) != 2 {
			return d.reject(pair.Span, "syntax", "an action is written (NAME UTILITY)")
		}
		name := d.word(pair.Items[0])
		if slices.Contains(decision.Order, name) {
			d.reject(pair.Items[0].Span, "duplicate", "action %s is listed twice", name)
		}
		decision.Order = append(decision.Order, name)
		decision.Actions = append(decision.Actions, Action{name, d.expression(pair.Items[1], decision.occasion, runtime.NumberType)})
	}
	decision.order(d)
	if d.failed {
		return nil
	}
	varies := func(a Action) bool { _, known := a.Utility.Constant(); return !known }
	if !slices.ContainsFunc(decision.Actions, varies) {
		decision.fixed, _ = decision.Utilities(nil)
	}
	decision.Action = d.compiler.best(decision.Actions)
	s := (*scope)(nil).bind("best", decision.Action)
	word := func(option string) *runtime.Node {
		return d.lower(d.evalIn(d.options[option], s), d.options[option], decision.occasion, runtime.TextType)
	}
	decision.Action = cmp.Or(word("action"), decision.Action)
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

func (decision *Decision) order(d *definition) {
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

// best returns the node that names the action with the highest utility.
func (c *compiler) best(actions []Action) *runtime.Node {
	op := "best of"
	var utilities []*runtime.Node
	var names []runtime.Value
	for _, action := range actions {
		op += " " + action.Name
		utilities, names = append(utilities, action.Utility), append(names, runtime.Text(action.Name))
	}
	return c.graph.Add(op, runtime.SymbolType, func(f *runtime.Frame) runtime.Value {
		best, highest := 0, 0.0
		for i, utility := range utilities {
			if v := f.Eval(utility); v.Failed() {
				return v
			} else if i == 0 || v.Num > highest+tieTolerance {
				best, highest = i, v.Num
			}
		}
		return names[best]
	}, utilities...)
}

func (c *compiler) linkDecisions() {
	c.linkRules()
	p := c.Policy
	p.Decisions = valuesOf[*Decision](c)
	p.ToolCall = Find(p.Decisions, toolCall)
	for _, decision := range p.Decisions {
		slices.SortStableFunc(decision.Rules, func(a, b *Rule) int { return b.strictness - a.strictness })
		var conditions []*runtime.Node
		for _, rule := range decision.Rules {
			conditions = append(conditions, rule.When)
		}
		decision.selector = c.cel.Selector(conditions)

		roots := append(slices.Clip(conditions), decision.Action, decision.Cause, decision.Reason)
		for _, action := range decision.Actions {
			roots = append(roots, action.Utility)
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
	}
	for _, f := range p.Features {
		if when := c.occasionsOf(f.Node); when&(cellib.AtCall|cellib.AtDecide|cellib.AtRoute) == 0 {
			_ = c.report(c.available(f.Node, cellib.AtCall, f.Place))
		}
	}
}

// Candidates appends to buffer the positions in Rules, in order, of those that might match or fail.
func (decision *Decision) Candidates(f *runtime.Frame, buffer []int) []int {
	return decision.selector.Select(f, buffer)
}

// Utilities returns each action's expected utility, in a map that the caller must not change.
func (decision *Decision) Utilities(f *runtime.Frame) (map[string]float64, error) {
	if decision.fixed != nil {
		return decision.fixed, nil
	}
	utilities := make(map[string]float64, len(decision.Actions))
	for _, action := range decision.Actions {
		v := f.Eval(action.Utility)
		if v.Failed() {
			return nil, v.Fault()
		}
		utilities[action.Name] = wire.Representable(v.Num)
	}
	return utilities, nil
}

// Strictness returns an action's position in Order, or -1.
func (decision *Decision) Strictness(action string) int { return slices.Index(decision.Order, action) }

// Taught returns the belief that an answer about a verdict with this cause teaches, or nil.
func (decision *Decision) Taught(cause string) *Belief {
	for _, b := range decision.Beliefs {
		if slices.Contains(b.LearnsFrom, cause) {
			return b
		}
	}
	if i := slices.IndexFunc(decision.Beliefs, func(b *Belief) bool { return b.LearnsFrom == nil }); i >= 0 {
		return decision.Beliefs[i]
	}
	return nil
}
