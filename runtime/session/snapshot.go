package session

import (
	"maps"
	"slices"
	"time"
)

// A Snapshot is a [State] with nothing hidden from an encoder. It shares the state's memory.
type Snapshot struct {
	State      State // without the parts below
	Same       track
	Stalls     stalls
	Sightings  []sightings // for each source
	Origins    []Origin
	Read       []Tainted
	Trusted    Hashes
	Count      int
	PromptTime time.Time
	Managed    *Snapshot
}

// Snapshot returns nil for a nil state.
func (s *State) Snapshot() *Snapshot {
	if s == nil {
		return nil
	}
	t := &s.Taint
	x := &Snapshot{
		State: *s, Same: s.History.same, Stalls: s.History.stalls, PromptTime: s.promptTime, Managed: s.Managed.Snapshot(),
		Origins: t.origins, Read: t.read, Trusted: slices.Collect(maps.Keys(t.trusted)), Count: t.count,
	}
	x.State.Managed = nil
	for _, values := range t.values {
		x.Sightings = append(x.Sightings, values.sorted())
	}
	return x
}

// Restore returns the state that a snapshot was taken of.
func (x *Snapshot) Restore() *State {
	if x == nil {
		return nil
	}
	s := new(x.State)
	s.History.same, s.History.stalls, s.promptTime, s.Managed = x.Same, x.Stalls, x.PromptTime, x.Managed.Restore()
	t := &s.Taint
	t.trust(x.Trusted)
	t.values, t.origins, t.read, t.count = x.Sightings, x.Origins, x.Read, x.Count
	return s
}
