package policy

import (
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
)

// A Decision chooses among actions: by its rules if one matches, and otherwise by expected utility.
type Decision struct {
	Named
	Actions []Action // ties go to the earliest
	Order   []string // the actions' names, loosest first
	OnError string   // the least that an evaluation error leads to

	Best, Action  *runtime.Node // the action with the highest utility, and the one to take
	Cause, Reason *runtime.Node // may be nil

	Rules    []*Rule // strictest first
	Features []*Feature
	Beliefs  []*Belief

	Selector *runtime.Selector // among Rules
	Script   *Script           // nil unless it decides calls

	// Shapes is nil unless it learns by them, and Loss unless it weighs rules: it is the input that takes their expected loss.
	Shapes *Shapes
	Loss   *runtime.Node

	fixed map[string]float64 // the utilities, if they are constants
}

// An Action is one thing that a decision may choose.
type Action struct {
	Name    string
	Utility *runtime.Node
	When    *runtime.Node // whether it may be chosen; nil for always
}

// worth returns the action's utility, unless it is not allowed. A failure counts as allowed, so that it is passed on.
func (a Action) worth(f *runtime.Frame) (utility runtime.Value, allowed bool) {
	if a.When != nil {
		if when := f.Eval(a.When); !when.True() {
			return when, when.Failed()
		}
	}
	return f.Eval(a.Utility), true
}

// Weigh returns the node that names the action with the highest utility. Call it once Actions is complete.
func (decision *Decision) Weigh(g *runtime.Graph) *runtime.Node {
	varies := func(a Action) bool { _, known := a.Utility.Constant(); return !known || a.When != nil }
	if !slices.ContainsFunc(decision.Actions, varies) {
		decision.fixed, _ = decision.Utilities(nil)
	}
	op := "best of"
	var args []*runtime.Node
	var names []runtime.Value
	for _, action := range decision.Actions {
		op += " " + action.Name
		args, names = append(args, action.Utility), append(names, runtime.Text(action.Name))
		if action.When != nil {
			op, args = op+"?", append(args, action.When)
		}
	}
	actions, place := decision.Actions, decision.Place
	return g.Add(op, runtime.SymbolType, func(f *runtime.Frame) runtime.Value {
		var best Argmax[runtime.Value]
		for i, action := range actions {
			if v, allowed := action.worth(f); v.Failed() {
				return v
			} else if allowed {
				best.Offer(names[i], v.Num)
			}
		}
		if best.Choice.Ref == nil {
			return runtime.Fail(place, "none of its actions is allowed")
		}
		return best.Choice
	}, args...)
}

// Candidates appends to buffer the positions in Rules, in order, of those that might match or fail.
func (decision *Decision) Candidates(f *runtime.Frame, buffer []int) (among []int) {
	defer func() {
		if recover() != nil { // the rule that is to blame will meet it again
			for i := range decision.Rules {
				among = append(among, i)
			}
		}
	}()
	return decision.Selector.Select(f, buffer)
}

// Utilities returns each allowed action's expected utility, in a map that the caller must not change.
func (decision *Decision) Utilities(f *runtime.Frame) (map[string]float64, error) {
	if decision.fixed != nil {
		return decision.fixed, nil
	}
	utilities := make(map[string]float64, len(decision.Actions))
	for _, action := range decision.Actions {
		if v, allowed := action.worth(f); v.Failed() {
			return nil, v.Fault()
		} else if allowed {
			utilities[action.Name] = wire.Representable(v.Num)
		}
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
	if i := slices.IndexFunc(decision.Beliefs, func(b *Belief) bool { return b.LearnsFrom == nil && b.Over == OverYesOrNo }); i >= 0 {
		return decision.Beliefs[i]
	}
	return nil
}

// Decision returns the decision that an event names, where none means that of calls; or nil.
func (p *Policy) Decision(name string) *Decision {
	if name == "" {
		return p.ToolCall
	}
	return Find(p.Decisions, name)
}
