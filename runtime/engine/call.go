package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

func (t *turn) call() error {
	t.foreseeOldest()
	if t.repeats(t.event.Tool) {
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
	if t.past != nil && t.repeats(d.Name) {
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

// noteSubjects remembers which of its many instances each per-something belief consulted, for an answer to teach.
func (t *turn) noteSubjects(d *policy.Decision) {
	for _, b := range d.Beliefs {
		if b.Subject != nil {
			put(&t.change.Subjects, b.Name, t.storable(t.frame.Eval(b.Subject).Text()))
		}
	}
	t.noteJudgements()
}
