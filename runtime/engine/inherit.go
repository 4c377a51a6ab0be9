package engine

import (
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

// inherit gives the session its parent's legacy, at the first event that names the parent.
// That very event is decided with it, so it cannot wait for the commit.
func (t *turn) inherit() error {
	parent := t.storableID(t.event.Parent)
	if parent != "" && parent != t.event.Session && !slices.Contains(t.past.Parents, parent) {
		// Holding both sessions would deadlock two that name each other.
		if t.busy == nil {
			t.sessions.close(t.past)
			t.past = nil
		}
		legacy := t.legacy(parent)
		if t.past == nil {
			if err := t.enter(); err != nil {
				return err
			}
		}
		t.past.Inherit(legacy)
		if t.options.OmitInputs {
			legacy.Prompts, legacy.Consent = nil, session.Consent{Bans: session.Unquoted(legacy.Consent.Bans)}
		}
		t.past.unstored = append(t.past.unstored, legacy)
	}
	t.change.Inherited = t.past.unstored
	return nil
}

// legacy returns what a session leaves to a child. One that is unknown, unreadable or too busy may have read anything.
func (t *turn) legacy(id string) session.Legacy {
	lost := session.Legacy{Parent: id, Incomplete: true}
	c, err := t.sessions.acquire(id)
	if err != nil {
		return lost
	}
	if !t.wait(c) {
		t.sessions.leave(c)
		return lost
	}
	if t.sessions.prepare(c) != nil {
		return lost
	}
	defer t.sessions.close(c)
	switch {
	case c.ended != nil:
		return c.ended.Legacy(id)
	case !c.begun:
		return lost
	}
	return c.Legacy(id)
}

// inheritAsRecorded gives a record's session what it inherited at that event, since a rehearsal lacks the parent.
func (r Rehearsal) inheritAsRecorded(record *Record) {
	var recorded change
	if record.Event.Parent == "" || wirejson.Unmarshal(record.Change, &recorded) != nil {
		return
	}
	if c, err := r.sessions.open(record.Event.Session); err == nil {
		c.Apply(&session.Change{Inherited: recorded.Inherited})
		r.sessions.close(c)
	}
}
