package session

import (
	"cmp"
	"maps"
	"slices"
)

// What a session remembers depends on the policy that read its events: on its counters, sources and secrets.
// A user may change those, so managed rules have a State of their own, fed by their own reading of each event.

// AsManaged returns the state that managed rules read.
func (s *State) AsManaged() *State {
	if s.Managed == nil {
		return s
	}
	s.Managed.Taint.Overflowed = s.Managed.Taint.Overflowed || s.Taint.Overflowed
	return s.Managed
}

// split starts the managed state, from what the session knows so far.
func (s *State) split() {
	if s.Managed != nil {
		return
	}
	m := &State{Cwd: s.Cwd, Home: s.Home, Root: s.Root, Counters: maps.Clone(s.Counters), TurnCost: s.TurnCost, Spend: s.Spend, promptTime: s.promptTime}
	m.Inherit(s.Legacy(""))
	m.Parents, s.Managed = slices.Clone(s.Parents), m
}

// applyManaged makes a change as managed rules read it. It must come before the policy's own reading is applied.
func (s *State) applyManaged(c *Change) {
	read := *c
	read.Managed, read.Inherited = nil, nil // a legacy is taken in whole, by Inherit
	if m := c.Managed; m != nil {
		s.split()
		read.Prompt, read.Unread = cmp.Or(m.Prompt, c.Prompt), c.Unread || m.Unread
		read.Call, read.Result, read.Tainted, read.Counted, read.Fault = m.Call, m.Result, m.Tainted, m.Counted, m.Fault
		read.Remembered = m.Remembered
	}
	s.Managed.Apply(&read)
}

func (s *State) inheritManaged(l Legacy) {
	if l.Managed != nil {
		s.split()
		l.Memories = l.Managed.Memories
		l.Tainted, l.Incomplete, l.Managed = l.Managed.Tainted, l.Incomplete || l.Managed.Incomplete, nil
	}
	s.Managed.Inherit(l)
}
