package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// routerName names the router that answers route events.
const routerName = "prompts"

func routeForms() []Form {
	return []Form{{
		Name: "router", Usage: "(router prompts :belief BELIEF :utility NUMBER)", Space: "router", compile: compileRouter,
		Doc: "Picks the model for a prompt: the one with the highest utility plus value of learning.",
		Options: []Option{
			{Name: "belief", Required: true, Doc: "The belief, per model, that an answer is right. Outcomes teach it."},
			{Name: "utility", Required: true, Doc: "The expected utility of giving this prompt to the model."},
			{Name: "models", Doc: "The roster for events that bring none: a list of (list NAME PROVIDER MODEL COST)."},
			{Name: "can-serve", Doc: "Whether the model can take the prompt at all."},
			{Name: "offer", Doc: "What the other models see of this one as `rival`; by default `utility`."},
			{Name: "learning", Doc: "The value of what trying the model would teach. It may use `utility` and `rival`, the highest other offer."},
			{Name: "stop", Doc: "The utility of choosing no model; by default -Inf."},
			{Name: "reason", Doc: "One sentence for why the model was chosen. It may use `utility` and `learning`."},
			{Name: "succeeded", Doc: "At a result: whether the tool succeeded. It needs the next three options."},
			{Name: "reliability", Doc: "The two beliefs that a tool succeeds: when the model is right, and when it is wrong."},
			{Name: "if-success", Doc: "The chance that the model is right, should its tools succeed."},
			{Name: "if-failure", Doc: "The same, should they fail."},
		},
	}}
}

func compileRouter(d *definition) any {
	if d.Name != routerName {
		return d.reject(d.Place, "unknown-name", "a policy has one router, named %s", routerName)
	}
	var s *scope
	lower := func(option string) *runtime.Node {
		want := runtime.NumberType
		if option == "reason" {
			want = runtime.TextType
		}
		return d.lower(d.evalIn(d.options[option], s), d.options[option], cellib.AtRoute, want)
	}
	r := &policy.Routing{
		Named:    d.Named,
		Models:   d.roster(d.options["models"]),
		Correct:  d.yesOrNo(d.options["belief"]),
		CanServe: d.condition(d.options["can-serve"], cellib.AtRoute),
		Utility:  lower("utility"),
		Stop:     lower("stop"),
		Signal:   d.signal(lower("if-success"), lower("if-failure")),
	}
	if d.failed {
		return nil
	}
	if r.Correct.Subject == nil {
		d.reject(d.options["belief"].Span, "type", "%s must be held for each model: give it :per `model.name`", r.Correct.Name)
	}
	s = s.bind("utility", r.Utility)
	r.Offer = cmp.Or(lower("offer"), r.Utility)
	r.AddRival(d.compiler.graph)
	s = s.bind("rival", r.Rival)
	r.Learning = lower("learning")
	if r.Learning != nil {
		s = s.bind("learning", r.Learning)
	} else {
		s = s.bind("learning", 0.0)
	}
	r.Reason = lower("reason")
	return r
}

func (d *definition) signal(ifSuccess, ifFailure *runtime.Node) *policy.Signal {
	s := &policy.Signal{Succeeded: d.condition(d.options["succeeded"], cellib.AtResult), IfSuccess: ifSuccess, IfFailure: ifFailure}
	beliefs := several(d.options["reliability"])
	switch given := []bool{s.Succeeded != nil, ifSuccess != nil, ifFailure != nil, beliefs != nil}; {
	case d.failed || !slices.Contains(given, true):
		return nil
	case slices.Contains(given, false) || len(beliefs) != 2:
		d.reject(d.Place, "missing-option", ":succeeded, :if-success, :if-failure and :reliability (BELIEF BELIEF) go together")
		return nil
	}
	s.WhenRight, s.WhenWrong = d.yesOrNo(beliefs[0]), d.yesOrNo(beliefs[1])
	return s
}

func (d *definition) roster(n *lang.Node) []wire.Candidate {
	declared := d.known(n)
	if declared == nil {
		return nil
	}
	at := n.Span
	if list := d.compiler.byName[qualifiedName{ValueSpace, n.Text}]; list != nil {
		at = list.Place
	}
	entries, isList := declared.([]any)
	if !isList {
		d.reject(at, "type", "expected a list of models")
	}
	var roster []wire.Candidate
	for i, entry := range entries {
		model, err := declaredModel(entry)
		if err != nil {
			d.reject(at, "type", "model %d: %v", i+1, err)
		}
		roster = append(roster, model)
	}
	return roster
}

// declaredModel reads (list NAME PROVIDER MODEL COST PROPERTY VALUE ...).
func declaredModel(entry any) (model wire.Candidate, err error) {
	malformed := errors.New("write (list NAME PROVIDER MODEL COST), with a cost of 0 or more dollars")
	fields, _ := entry.([]any)
	if len(fields) < 4 || len(fields)%2 != 0 {
		return model, malformed
	}
	name, isName := fields[0].(string)
	provider, isProvider := fields[1].(string)
	id, _ := fields[2].(string)
	cost, isCost := fields[3].(float64)
	if !isName || !isProvider || id == "" || !isCost || cost < 0 {
		return model, malformed
	}
	model = wire.Candidate{Provider: provider, Model: id, Cost: &cost}
	for pair := range slices.Chunk(fields[4:], 2) {
		tokens, _ := pair[1].(float64)
		vision, isBool := pair[1].(bool)
		switch {
		case pair[0] == "context-window" && tokens >= 1 && tokens < 1<<31:
			model.ContextWindow = int(tokens)
		case pair[0] == "vision" && isBool:
			model.Vision = &vision
		default:
			return model, fmt.Errorf(`%s cannot have %v %v; after the cost come "context-window" TOKENS and "vision" true or false`, name, pair[0], pair[1])
		}
	}
	return model, nil
}

func (c *compiler) linkRouting() *policy.Routing {
	routers := valuesOf[*policy.Routing](c)
	if len(routers) == 0 {
		return nil
	}
	r := routers[0]
	roots := []*runtime.Node{r.Correct.Node, r.CanServe, r.Utility, r.Offer, r.Learning, r.Stop, r.Reason}
	if s := r.Signal; s != nil {
		roots = append(roots, s.IfSuccess, s.IfFailure, s.WhenRight.Node, s.WhenWrong.Node)
	}
	reached := c.reachable(roots)
	for _, f := range c.Policy.Features {
		if reached[f.Node.ID] && !c.readsModel(f.Node) {
			r.Features = append(r.Features, f)
		}
	}
	for _, b := range c.Policy.Beliefs {
		if !reached[b.Node.ID] {
			continue
		}
		r.Beliefs = append(r.Beliefs, b)
		for _, f := range b.Features {
			if !slices.Contains(r.Features, f) {
				// Evidence keeps one context for a prompt, whichever models it is about.
				_ = c.report(lang.Errorf(f.Place, "type", "%s reads the model, so it cannot inform %s; a prior can still name it", f.Name, b.Name))
			}
		}
	}
	for _, f := range r.Features {
		_ = c.report(c.available(f.Node, cellib.AtRoute, f.Place))
	}
	return r
}

func (c *compiler) readsModel(n *runtime.Node) bool {
	reached := c.reachable([]*runtime.Node{n})
	for node, input := range c.inputs {
		if reached[node.ID] && strings.HasPrefix(input.Name, "model.") {
			return true
		}
	}
	return false
}
