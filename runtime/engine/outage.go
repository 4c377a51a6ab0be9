package engine

import (
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// This file keeps verdicts from loosening when the policy, or part of a session, is missing.

// unloaded returns why a call cannot be put to the user's own rules, unless it only reads.
func (t *turn) unloaded(d *policy.Decision) error {
	if t.policy.Unloaded == nil || d == t.policy.ToolCall && t.frame.Eval(t.policy.ReadOnly).True() {
		return nil
	}
	return t.policy.Unloaded
}

func (c *conversation) noteLoss(event *wire.Event) {
	c.Taint.Overflowed = c.Taint.Overflowed || event.Incomplete
}

// Adopt takes in an event that another process handled while this one did not answer.
func (e *Engine) Adopt(r *Record) error {
	if r.Event.Type == wire.Answer || r.Event.Type == wire.Outcome {
		// These are stored whole, and what they replace is known only here.
		_, err := e.Handle(&r.Event)
		return err
	}
	t := e.newTurn(&r.Event)
	defer t.release()
	err := wirejson.Unmarshal(r.Change, &t.change)
	if err == nil {
		t.past, err = e.sessions.open(r.Event.Session)
	}
	if err != nil {
		return err
	}
	t.change.Taught, r.Evidence = nil, nil
	if r.Change, err = wirejson.Marshal(&t.change); err != nil {
		return err
	}
	if e.options.Journal.Append(r) != nil {
		t.past.unsaved = true
	}
	t.past.apply(&r.Event, &r.Reply, &t.change)
	if e.options.Observe != nil {
		e.options.Observe(r)
	}
	return nil
}
