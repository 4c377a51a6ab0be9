package engine

import (
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// tryShadows notes the verdict that the rules in shadow would lead to, if that is another.
// Only an event that one of them bears on is decided twice.
func (t *turn) tryShadows() {
	if t.repeated || t.change.Excused {
		return
	}
	if would := t.unshadowed(); would != nil && would.Action != t.reply.Action {
		if bound := t.reply.Managed; bound == nil || t.decision().Strictness(would.Action) > t.decision().Strictness(bound.Action) {
			t.reply.Would = would
		}
	}
	if t.managed == nil {
		return
	}
	if would := t.managed.unshadowed(); would != nil && t.decision().Strictness(would.Action) > t.decision().Strictness(t.reply.Action) {
		t.reply.Would, would.Reason = would, t.sentence(would.Reason)
	}
}

// unshadowed decides again with those rules in force. It returns nil if none of them bears on the event.
func (t *turn) unshadowed() *wire.Verdict {
	if !t.shadows {
		return nil
	}
	again := t.afresh()
	defer again.frame.Release()
	again.scope.Unshadowed = true
	again.decide(t.decision())
	again.blockUnasked()
	return &wire.Verdict{Action: again.reply.Action, Rule: again.reply.Rule, Reason: again.reply.Reason}
}
