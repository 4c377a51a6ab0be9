package engine

import (
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// frameFor returns a frame of the turn's policy for another scope. Its work counts as the turn's.
func (t *turn) frameFor(scope *cellib.Scope) *runtime.Frame {
	frame := t.policy.Graph.Frame(scope)
	frame.Deadline = t.frame.Deadline
	return frame
}

// afresh returns a turn that has decided nothing yet, with its own copy of the scope. The caller releases its frame.
func (t *turn) afresh() *turn {
	again := &turn{Engine: t.Engine, policy: t.policy, event: t.event, scope: t.scope, unusable: t.unusable}
	again.frame = t.frameFor(&again.scope)
	return again
}
