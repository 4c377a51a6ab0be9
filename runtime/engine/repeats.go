package engine

import (
	"fmt"
	"reflect"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

// This file tells an event that is sent again from a new one with the same id.

// repeats gives a repeated event its earlier reply. Some hosts reuse ids, so the id alone is not enough.
func (t *turn) repeats(what string) bool {
	t.change.Fingerprint = t.hasher.Pair(what, t.event.Input)
	if len(t.event.Features) > 0 {
		t.change.Fingerprint += t.hasher.Hash(fmt.Sprint(t.event.Features))
	}
	earlier := t.past.decided[t.event.ID]
	if earlier == nil || earlier.fingerprint != t.change.Fingerprint || earlier.era != t.past.era {
		return false
	}
	if t.past.refused[earlier.identity] && earlier.reply.Action == wire.Proceed {
		return false
	}
	echo := (t.event.Echoed || t.event.Proxied) && !earlier.returned
	if earlier.reply.Action == "" || earlier.saves && !echo || t.past.allowed[earlier.identity] || t.event.Exceeded != "" {
		return false
	}
	if t.event.Type == wire.Call && earlier.reply.Action != wire.Proceed && !earlier.returned && earlier.reply.Policy != t.policy.Hash {
		return false // the policy may have been changed to let it through
	}
	if t.event.Type == wire.Call && (!echo || !earlier.letRun) && !t.retries(earlier) && t.nowStricter(earlier) {
		return false
	}
	if t.event.Type == wire.Call && earlier.event == nil {
		t.past.await(earlier, t.event) // it may run again, and bring new taint
	}
	t.reply, t.repeated = earlier.reply, true
	return true
}

// retries reports whether the call has yet to return, and is asked about in just the same terms.
func (t *turn) retries(earlier *decided) bool {
	was, is := earlier.event, t.event
	return !earlier.returned && earlier.reply.Policy == t.policy.Hash && was != nil && was.Proxied == is.Proxied &&
		was.Cwd == is.Cwd && was.Profile == is.Profile && reflect.DeepEqual(was.Dials, is.Dials) && reflect.DeepEqual(was.World, is.World)
}

// nowStricter reports whether a call would not get as loose a verdict again, or has files to save.
// It may be a new call with an old id, and then the old verdict must not outlive new taint or a new rule.
func (t *turn) nowStricter(earlier *decided) bool {
	again := t.afresh()
	defer again.frame.Release()
	again.scope.Session = new(t.past.State)
	again.scope.Session.History = session.History{} // or it would count as a repeat of itself
	again.decide(t.policy.ToolCall)
	return again.saves || wire.Strictness(again.reply.Action) > wire.Strictness(earlier.reply.Action)
}
