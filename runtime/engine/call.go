package engine

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

func (t *turn) call() error {
	t.foreseeOldest()
	if t.recall(t.event.Tool) {
		return nil
	}
	d := t.policy.ToolCall
	t.frame.Recall(wire.Call)
	t.decide(d)
	identity := t.frame.Eval(t.policy.CallIdentity)
	t.change.Call = session.Run{Tool: t.storable(t.event.Tool), Identity: t.change.Fingerprint}
	if identity.Failed() {
		t.doubt(d, identity.Fault())
	} else {
		t.change.Call.Identity = t.scope.Identity(identity.CEL())
	}
	switch {
	case t.event.Tool == "" && !bool(t.event.Secondhand) && t.event.Exceeded == "":
		t.doubt(d, errors.New("the call names no tool"))
	case t.deadline.Context().Err() != nil && !t.late():
		t.doubt(d, errGivenUp)
	case t.past.Fault != "":
		t.doubt(d, errors.New(t.past.Fault))
	}
	if t.past.allowed[t.change.Call.Identity] && t.event.Exceeded == "" {
		t.change.Excused = true
		t.reply.Action, t.reply.Cause, t.reply.Rule, t.reply.Reason = wire.Proceed, wire.CauseNone, "", "You allowed this call once."
		t.reply.EU = nil
	}
	t.noteSubjects(d)
	if t.options.Journal != nil && (t.options.OmitInputs || sizeOf(t.event.Input) > maxStoredInput) {
		t.change.Foreseen = t.foresee(t.event)
	}
	return nil
}

// named handles a decide event.
func (t *turn) named() error {
	d := policy.Find(t.policy.Decisions, t.event.Decision)
	if d == nil || d == t.policy.ToolCall {
		return fmt.Errorf("%w: the policy has no decision %q to ask for", ErrUnknownID, t.event.Decision)
	}
	if t.past != nil && t.recall(d.Name) {
		return nil
	}
	t.decide(d)
	t.reply.Stop = t.reply.Action != d.Order[0] || t.reply.Cause == wire.CauseError
	if t.past != nil || t.recording() {
		t.noteSubjects(d)
	}
	return nil
}

// findCall gives a result that has no id that of its call: the latest like it that may have run, and has yet to return.
// An answer is about the latest that was asked about.
func (t *turn) findCall() {
	answer := t.event.Type == wire.Answer
	if t.event.Type != wire.Result && !answer || t.event.ID != "" || t.event.Tool == "" {
		return
	}
	fingerprint := t.hasher.Pair(t.event.Tool, t.event.Input)
	for _, call := range slices.Backward(t.past.pending) {
		if call.fingerprint == fingerprint && !call.held && (call.reply.Action != wire.Block || call.shadow) &&
			(!answer || call.reply.Action == wire.Ask) {
			t.rename(t.event.Session, call.id)
			t.event.Tool, t.event.Input = "", nil // of the copy that rename has made
			return
		}
	}
}

// recall gives a repeated event its earlier reply. Some hosts reuse ids, so the id alone is not enough.
func (t *turn) recall(what string) bool {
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
	again := turn{Engine: t.Engine, policy: t.policy, event: t.event, scope: t.scope, unusable: t.unusable}
	again.scope.Session = new(t.past.State)
	again.scope.Session.History = session.History{} // or it would count as a repeat of itself
	again.frame = t.policy.Graph.Frame(&again.scope)
	again.frame.Deadline = t.frame.Deadline
	defer again.frame.Release()
	again.decide(t.policy.ToolCall)
	return again.saves || wire.Strictness(again.reply.Action) > wire.Strictness(earlier.reply.Action)
}

// noteSubjects remembers which of its many instances each per-something belief consulted, for an answer to teach.
func (t *turn) noteSubjects(d *policy.Decision) {
	for _, b := range d.Beliefs {
		if b.Subject != nil {
			put(&t.change.Subjects, b.Name, t.storable(t.frame.Eval(b.Subject).Text()))
		}
	}
	t.noteJudgements()
}
