package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

// A route is one observation of each model that answered it, however many tools it ran. The latest
// result is a noisy reading of it, and an outcome replaces that with a certain one.

func (t *turn) outcome() error {
	if t.event.Correct == nil {
		return fmt.Errorf("%w: an outcome needs correct, true or false", ErrInvalid)
	}
	about := t.past.routes[t.event.ID]
	if about == nil {
		return fmt.Errorf("%w: session %q has no route with id %q", ErrUnknownID, t.event.Session, t.event.ID)
	}
	serving := about.subjects[servingModel]
	model := cmp.Or(t.storable(t.event.Model), serving)
	if model == "" {
		return fmt.Errorf("%w: no model was chosen for route %q, so its outcome must name one", ErrInvalid, t.event.ID)
	}
	right := 0.0
	if *t.event.Correct {
		right = 1
	}
	var succeeded *bool
	if model == serving {
		succeeded = t.heard(about)
	}
	t.teachRoute(about, model, right, succeeded)
	if latest := t.past.Routing.Latest; latest.ID == t.event.ID && latest.Model == model && latest.Listening {
		latest.Listening = false
		t.change.Routing = &session.RoutingChange{Latest: &latest}
	}
	t.repeated = t.change.Routing == nil && sameTallies(t.change.Taught, t.withdrawn)
	return nil
}

func (t *turn) routeResult() error {
	latest, signal := t.past.Routing.Latest, t.policy.Routing.Signal
	about := t.past.routes[latest.ID]
	if !latest.Listening || signal == nil || about == nil {
		return nil
	}
	// A call that we stopped fails through no fault of the tool.
	if call := t.past.decided[t.event.ID]; t.event.Error && call != nil && !call.shadow && call.reply.Action != wire.Proceed {
		return nil
	}
	v := t.frame.Eval(signal.Succeeded)
	if earlier := t.heard(about); v.Failed() || earlier != nil && *earlier == v.True() {
		return nil
	}
	right := latest.IfFailure
	if v.True() {
		right = latest.IfSuccess
	}
	t.teachRoute(about, latest.Model, right, new(v.True()))
	return nil
}

// heard returns whether a route's latest tool succeeded, or nil if none has returned.
func (t *turn) heard(about *decided) *bool {
	if s := t.policy.Routing.Signal; s != nil {
		for _, evidence := range about.taught {
			if (evidence.Belief == s.WhenRight.Name || evidence.Belief == s.WhenWrong.Name) && evidence.Yes+evidence.No > 0 {
				return new(evidence.Yes > 0)
			}
		}
	}
	return nil
}

// teachRoute replaces what a route has taught about a model, given the chance that it was right.
func (t *turn) teachRoute(about *decided, model string, right float64, succeeded *bool) {
	routing := t.policy.Routing
	context := about.reply.Features.Map()
	noteIdle(t.policy, routing.Correct, context)
	tallies := []Tally{{Belief: routing.Correct.Name, Subject: model, Context: context, Yes: right, No: 1 - right}}
	if succeeded != nil {
		tallies = append(tallies,
			t.observation(routing.Signal.WhenRight, "", about.reply.Features, *succeeded).scaled(right),
			t.observation(routing.Signal.WhenWrong, "", about.reply.Features, *succeeded).scaled(1-right))
	}
	t.withdrawn, t.change.Taught = about.taught, slices.Clone(about.taught)
	for _, tally := range tallies {
		evidence := t.routeEvidence(about.verdict, tally)
		if i := slices.IndexFunc(t.change.Taught, func(e Evidence) bool { return e.Key == evidence.Key }); i >= 0 {
			t.change.Taught[i] = evidence
		} else {
			t.change.Taught = append(t.change.Taught, evidence)
		}
	}
}

// routeEvidence keys a tally by its belief and subject.
func (t *turn) routeEvidence(from verdict, tally Tally) Evidence {
	return t.evidence(from, fmt.Sprintf("%q %q", tally.Belief, tally.Subject), tally)
}
