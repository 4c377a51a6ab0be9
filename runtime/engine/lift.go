package engine

import (
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

// lift returns how the user can be offered to end the stop of a call.
func (t *turn) lift() string {
	rule := policy.Find(t.policy.Rules, t.reply.Rule)
	switch {
	case t.reply.Managed != nil, t.event.Exceeded != "", rule != nil && rule.Firm:
		return ""
	case t.reply.Rule != "" && (rule == nil || rule.Layer == policy.Project): // the user's folder cannot name a project's rule
		return wire.LiftOnce
	case t.reply.Cause == wire.CauseError, t.event.Opaque(), t.options.OmitInputs, !t.storesLikeness(), t.passing(t.anew()):
		return wire.LiftOnce
	}
	return wire.LiftAlways
}

// anew returns what the policy, without its bounds, would make of the call as the first event of a session,
// and the rules whose conditions would hold.
func (t *turn) anew() (wire.Reply, []policy.Match) {
	first, past := *t.event, t.scope.Session
	first.Features = nil // a client that sends them has counted repeats or traced taint itself
	again := t.afresh()
	defer again.frame.Release()
	again.event, again.scope.Event, again.scope.Call = &first, &first, &first
	again.scope.Session = &session.State{Cwd: past.Cwd, Home: past.Home, Root: past.Root}
	again.scope.Refusals, again.scope.Judge = nil, nil // what a judge has said is among the facts
	again.decide(t.policy.ToolCall)
	return again.reply, again.match(t.policy.ToolCall, true).Matches
}

// passing reports whether the call is stopped for what has happened in its session, such as a ban, spending or a loop.
// A rule that lifted such a stop would also lift those that later sessions have reasons of their own for.
func (t *turn) passing(anew wire.Reply, matches []policy.Match) bool {
	switch rule := policy.Find(t.policy.Rules, t.reply.Rule); {
	case t.reply.Action == wire.Proceed, t.reply.Managed != nil, t.reply.Rule != "" && rule == nil:
		return false
	case anew.Action == wire.Proceed:
		return true
	case rule != nil:
		return !slices.ContainsFunc(matches, func(m policy.Match) bool { return m.Rule == rule && !m.Overridden })
	}
	return anew.Cause != t.reply.Cause
}

// storesLikeness reports whether the record will hold all that a rule would know the call by.
// Working that out also fetches the facts that are part of it, which are then stored too.
func (t *turn) storesLikeness() bool {
	target, context := t.frame.Eval(t.policy.Likeness.Target), t.frame.Eval(t.policy.Likeness.Context)
	if target.Failed() || context.Failed() {
		return false
	}
	copied := []any{cellib.Native(target.CEL()), t.frame.Eval(t.policy.ToolCall.Script.Text).Text()}
	_, masked := t.mask(copied)
	return !masked && sizeOf(copied) <= maxStoredInput
}
