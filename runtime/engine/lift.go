package engine

import (
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// lift returns how the user can be offered to end the stop of a call.
func (t *turn) lift() string {
	rule := policy.Find(t.policy.Rules, t.reply.Rule)
	switch {
	case t.reply.Managed != nil, t.event.Exceeded != "", rule != nil && rule.Firm:
		return ""
	case t.reply.Rule != "" && (rule == nil || rule.Layer == policy.Project): // the user's folder cannot name a project's rule
		return wire.LiftOnce
	case t.reply.Cause == wire.CauseError, t.event.Opaque(), t.options.OmitInputs, !t.storesLikeness():
		return wire.LiftOnce
	}
	return wire.LiftAlways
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
