package engine

import (
	"encoding/json"
	"slices"

	"github.com/bdsl-lang/bdsl/runtime/session"
)

// inherit gives the session its parent's legacy, at the first event that names the parent.
// That very event is decided with it, so it cannot wait for the commit.
func (t *turn) inherit() (err error) {
	parent := t.storableID(t.event.Parent)
	if parent != "" && parent != t.event.Session && !slices.Contains(t.past.Parents, parent) {
		// Holding both sessions would deadlock two that name each other.
		t.sessions.close(t.past)
		t.past = nil
		legacy := t.sessions.legacy(parent)
		if t.past, err = t.sessions.open(t.event.Session); err != nil {
			return err
		}
		t.past.Inherit(legacy)
		if t.options.OmitInputs {
			legacy.Prompts = nil
		}
		t.past.unstored = append(t.past.unstored, legacy)
	}
	t.change.Inherited = t.past.unstored
	return nil
}

// legacy returns what a session leaves to a child. One that is unknown or unreadable may have read anything.
func (s *sessions) legacy(id string) session.Legacy {
	lost := session.Legacy{Parent: id, Incomplete: true}
	c, err := s.open(id)
	if err != nil {
		return lost
	}
	defer s.close(c)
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
	if record.Event.Parent == "" || json.Unmarshal(record.Change, &recorded) != nil {
		return
	}
	if c, err := r.sessions.open(record.Event.Session); err == nil {
		c.Apply(&session.Change{Inherited: recorded.Inherited})
		r.sessions.close(c)
	}
}
