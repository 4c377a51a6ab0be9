package engine

import (
	"reflect"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// lift returns how the user can be offered to end the stop of a call, which is stored as given.
func (t *turn) lift(stored *wire.Event) string {
	rule := policy.Find(t.policy.Rules, t.reply.Rule)
	switch {
	case t.reply.Managed != nil, t.event.Exceeded != "", rule != nil && rule.Firm:
		return ""
	case t.reply.Cause == wire.CauseError, t.event.Opaque(), !reflect.DeepEqual(stored.Input, t.event.Input):
		return wire.LiftOnce
	case t.reply.Rule != "" && (rule == nil || rule.Layer == policy.Project): // the user's folder cannot name a project's rule
		return wire.LiftOnce
	}
	return wire.LiftAlways
}
