package engine

import (
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

// This file holds a verdict to the policy's bounds: the managed rules, and those of an untrusted project.
// Each has a turn of its own, with its own frame and deadline, and beliefs that no answer has moved.

// within returns a turn in which a bound sees this one's event, as it is without the sender's settings and claims.
func (t *turn) within(bound *policy.Bound, fitted *beliefs, past *session.State) *turn {
	event := unclaimed(t.event)
	b := &turn{Engine: t.Engine, event: event, past: &conversation{memory: memory{State: *past}}, busy: t.busy}
	if t.repeated {
		b.past.History = session.History{} // or it would count as a repeat of itself
	}
	b.scope.Time, b.scope.Session = t.scope.Time, &b.past.State
	b.scope.Event, b.scope.Call = event, unclaimed(t.scope.Call)
	b.deadline = t.newDeadline(t.deadline.Context(), event)
	b.bind(fitted)
	b.scope.Binding = true
	t.shareFacts(b, bound)
	if !bound.Untrusted {
		b.prepareJudges()
	}
	t.inner = append(t.inner, b)
	return b
}

func unclaimed(event *wire.Event) *wire.Event {
	plain := *event
	plain.Profile, plain.Dials, plain.Features, plain.Secondhand = "", nil, nil, false
	return &plain
}

// asManaged returns the turn in which the managed rules read this event, or nil if there are none.
func (t *turn) asManaged() *turn {
	if t.managed == nil && t.policy.Managed != nil {
		t.managed = t.within(t.policy.Managed, t.fitted.managed(), t.scope.Session.AsManaged())
		t.change.Managed = &t.managed.change.Change
	}
	return t.managed
}

// enforce makes the reply to a call or a named decision as strict as the bounds'.
func (t *turn) enforce() {
	if t.enforced || t.policy.Managed == nil && t.policy.Untrusted == nil || t.event.Type != wire.Call && t.event.Type != wire.Decide {
		return
	}
	t.enforced = true
	if bound := t.policy.Untrusted; bound != nil && !t.change.Excused {
		b := t.within(bound, t.fitted.untrusted(), t.scope.Session)
		b.adopt(t)
		if d := b.stops(); d != nil && stricter(d, &b.reply, &t.reply) {
			b.reply.Reason = "From this repository's untrusted policy, " + bound.Dir + ": " + b.reply.Reason
			t.submit(&b.reply)
		}
	}
	m := t.asManaged()
	if m == nil {
		return
	}
	d, reply := m.stops(), &m.reply
	// The sender's settings get a turn of their own, so they can add to what the rules stop and never take from it.
	if dials, moved := t.policy.Managed.Tightened(t.policy, t.scope.Dials); moved || t.scope.Profile != m.scope.Profile {
		again := t.within(t.policy.Managed, t.fitted.managed(), t.scope.Session.AsManaged())
		again.scope.Profile, again.scope.Dials = t.scope.Profile, dials
		if also := again.stops(); also != nil && (d == nil || stricter(d, &again.reply, reply)) {
			d, reply = also, &again.reply
		}
	}
	if t.reply.Managed = nil; d == nil {
		return
	}
	if stricter(d, reply, &t.reply) || reply.Action == t.reply.Action && reply.Rule != "" {
		t.submit(reply)
	}
	t.reply.Managed = &wire.Verdict{Action: reply.Action, Rule: reply.Rule, Reason: t.sentence(reply.Reason)}
}

// adopt gives a bound's turn the profile and the dials of the turn that it is within.
func (t *turn) adopt(outer *turn) {
	t.scope.Profile, t.scope.Dials = outer.scope.Profile, slices.Clone(t.scope.Dials)
	for _, dial := range t.policy.Dials {
		if theirs := policy.Find(outer.policy.Dials, dial.Name); theirs != nil && dial.Layer != policy.Project {
			t.scope.Dials[dial.Index] = outer.scope.Dials[theirs.Index]
		}
	}
}

// stops decides a bound's turn, and returns the decision unless its action is the loosest.
func (t *turn) stops() *policy.Decision {
	d := t.decision()
	if d == nil {
		return nil
	}
	if t.decideApart(d); d.Strictness(t.reply.Action) < 1 {
		return nil
	}
	return d
}

// decideApart keeps a panic in one bound from passing over the next.
func (t *turn) decideApart(d *policy.Decision) {
	defer func() {
		if panicked := recover(); panicked != nil {
			t.doubt(d, fmt.Errorf("internal error: %v", panicked))
		}
	}()
	if t.event.Type == wire.Call {
		_ = t.call() // it gives a verdict in place of any error
	} else {
		t.decide(d)
	}
}

// decision returns the one that a call or a decide event is put to, or nil.
func (t *turn) decision() *policy.Decision {
	if t.event.Type == wire.Decide {
		return policy.Find(t.policy.Decisions, t.event.Decision)
	}
	return t.policy.ToolCall
}

func stricter(d *policy.Decision, reply, than *wire.Reply) bool {
	return d.Strictness(reply.Action) > d.Strictness(than.Action)
}

// submit makes a bound's verdict the reply's. Its reason is masked again, by this policy's secrets.
func (t *turn) submit(verdict *wire.Reply) {
	t.reply.Action, t.reply.Cause, t.reply.Rule, t.reply.Reason = verdict.Action, verdict.Cause, verdict.Rule, t.sentence(verdict.Reason)
	t.reply.EU, t.reply.Stop = nil, t.event.Type == wire.Decide
}
