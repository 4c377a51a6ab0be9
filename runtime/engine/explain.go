package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Reasoning is how a policy reaches its verdict on one event. Its places are file:line:col.
type Reasoning struct {
	Reply   wire.Reply `json:"reply"`
	Profile string     `json:"profile"`

	Rules    []FiredRule    `json:"rules,omitempty"`    // all that match, strictest first
	Features []FeatureValue `json:"features,omitempty"` // those that inform a belief first
	Taint    []TaintPath    `json:"taint,omitempty"`
	World    map[string]any `json:"world,omitempty"` // the facts, as they would be stored

	// The beliefs are weighed even if a rule decides, to show what would happen without it.
	Beliefs   []Opinion `json:"beliefs,omitempty"`
	Utilities []Utility `json:"utilities,omitempty"`
	Weighed   string    `json:"weighed,omitempty"` // the action that they lead to
	Place     string    `json:"place,omitempty"`   // of the decision

	Dials    []DialEffect    `json:"dials"`
	Profiles []ProfileEffect `json:"profiles"`

	policy *policy.Policy
}

// A FiredRule is a rule whose condition held, or could not be evaluated.
type FiredRule struct {
	Name         string   `json:"name"`
	Action       string   `json:"action"`
	Layer        string   `json:"layer"`
	Pack         string   `json:"pack,omitempty"`
	Place        string   `json:"place"`
	Source       string   `json:"source"`
	Found        []string `json:"found,omitempty"` // the commands, paths or the like that made it hold
	OverriddenBy string   `json:"overridden_by,omitempty"`
	ExceptedBy   string   `json:"excepted_by,omitempty"` // it overrides this one only for other commands
	Shadow       bool     `json:"shadow,omitempty"`
	Partial      bool     `json:"partial,omitempty"` // it says proceed, but does not name every command
	Saves        bool     `json:"saves,omitempty"`   // its files are saved in place of its action
	Error        string   `json:"error,omitempty"`

	Risks []policy.Risk `json:"risks,omitempty"` // if it is weighed
}

// A FeatureValue is the value that a feature took, and the place of the case that gave it.
type FeatureValue struct {
	Name     string   `json:"name"`
	Value    string   `json:"value"`
	Doc      string   `json:"doc,omitempty"`
	Place    string   `json:"place"`
	Fired    bool     `json:"fired"` // the value is not that of its else
	Supplied bool     `json:"supplied,omitempty"`
	Informs  []string `json:"informs,omitempty"` // beliefs
}

// A Utility is what an action is expected to be worth.
type Utility struct {
	Action string  `json:"action"`
	EU     float64 `json:"eu"`
}

// Explain tries a call, a named decision or a route, and shows the reasoning.
func (r Rehearsal) Explain(event *wire.Event) (*Reasoning, error) {
	if event.Type != wire.Call && event.Type != wire.Decide && event.Type != wire.Route {
		return nil, fmt.Errorf("%w: only a call, a route or a named decision can be explained, and this is of type %q", ErrInvalid, event.Type)
	}
	why := &Reasoning{policy: r.Policy()}
	settled := *event // so that the disk is not asked again for each dial
	var err error
	why.Reply, err = r.try(event, func(t *turn) {
		why.inspect(t)
		var stored wire.Event
		t.recordFacts(&stored)
		why.World, settled.World, settled.Client = stored.World, t.factsUsed(), nil
	})
	if err != nil {
		return nil, err
	}
	r.turnDials(&settled, why)
	return why, nil
}

func (why *Reasoning) inspect(t *turn) {
	why.policy, why.Profile = t.policy, t.scope.Profile
	why.Dials = t.dialsInForce() // first, since what follows reads more of them
	for _, f := range t.reply.Features {
		if feature := policy.Find(t.policy.Features, f.Name); feature != nil {
			why.Features = append(why.Features, t.featureValue(feature, f.Value))
		}
	}
	slices.SortStableFunc(why.Features, func(a, b FeatureValue) int { return min(1, len(b.Informs)) - min(1, len(a.Informs)) })
	if t.event.Type == wire.Route || t.event.Exceeded != "" {
		why.Beliefs = t.modelOpinions()
		return
	}
	d := t.policy.ToolCall
	if t.event.Type == wire.Decide {
		d = policy.Find(t.policy.Decisions, t.event.Decision)
	} else {
		why.Taint = t.taintPaths()
	}
	why.Place, why.Rules = d.Place.String(), t.withBoundRules(d, t.firedRules(d))
	for _, b := range d.Beliefs {
		why.Beliefs = append(why.Beliefs, t.opinions(b, t.frame)...)
	}
	verdict := t.reply
	if t.weigh(d) == nil {
		t.blockUnasked()
		why.Weighed = t.reply.Action
		for _, action := range d.Order {
			if eu, listed := t.reply.EU[action]; listed {
				why.Utilities = append(why.Utilities, Utility{action, eu})
			}
		}
	}
	t.reply = verdict
}

// maxFound is how many of the things that a rule found are shown.
const maxFound = 10

func (t *turn) firedRules(d *policy.Decision) (fired []FiredRule) {
	for _, m := range t.match(d, true).Matches {
		entry := FiredRule{Name: m.Name, Layer: m.Layer.String(), Pack: m.Pack, Action: m.Action, Place: m.Place.String(), Source: formAt(m.Place), Shadow: m.Shadow, Partial: m.Partial, Saves: m.Saves}
		if m.Fault != nil {
			entry.Error = t.sentence(m.Fault.Error())
		}
		if m.Overridden {
			entry.OverriddenBy = m.Exception.Name
		} else if m.Exception != nil {
			entry.ExceptedBy = m.Exception.Name
		}
		for _, risk := range m.Risks {
			risk.Shape = t.shown(risk.Shape)
			entry.Risks = append(entry.Risks, risk)
		}
		found := m.Found(t.frame)
		for _, one := range found[:min(len(found), maxFound)] {
			entry.Found = append(entry.Found, t.sentence(policy.Cite(one)))
		}
		fired = append(fired, entry)
	}
	return fired
}

// withBoundRules adds the rules that fired in the turns of the policy's bounds.
func (t *turn) withBoundRules(d *policy.Decision, fired []FiredRule) []FiredRule {
	for _, inner := range t.inner {
		if own := inner.decision(); own != nil {
			for _, rule := range inner.firedRules(own) {
				if !slices.ContainsFunc(fired, func(other FiredRule) bool { return other.Place == rule.Place }) {
					fired = append(fired, rule)
				}
			}
		}
	}
	slices.SortStableFunc(fired, func(a, b FiredRule) int { return d.Strictness(b.Action) - d.Strictness(a.Action) })
	return fired
}

// formAt returns the text of the top-level form around a place.
func formAt(place lang.Span) string {
	i := slices.IndexFunc(place.File.Forms, func(form *lang.Node) bool { return place.Start < form.End })
	return place.File.Forms[i].Source()
}

func (t *turn) featureValue(f *policy.Feature, value string) FeatureValue {
	_, supplied := t.event.Features[f.Name]
	entry := FeatureValue{Name: f.Name, Value: value, Doc: f.Doc, Fired: value != f.Values[f.Else], Supplied: supplied}
	// Several cases may give one value.
	for _, c := range f.Cases {
		if f.Values[c.Value] == value && (supplied || c.When == nil || t.frame.Eval(c.When).True()) {
			entry.Place = c.Place.String()
			break
		}
	}
	entry.Place = cmp.Or(entry.Place, f.Place.String())
	for _, b := range t.policy.Beliefs {
		if slices.Contains(b.Features, f) {
			entry.Informs = append(entry.Informs, b.Name)
		}
	}
	return entry
}
