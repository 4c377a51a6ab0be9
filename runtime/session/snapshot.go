package session

import (
	"maps"
	"slices"
	"time"
)

// A Snapshot is a [State] with nothing hidden from JSON. It shares the state's memory.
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

// sightings are values, and for each the index of its origin.
type sightings struct {
	Values  Hashes
	Origins Words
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
	x.State.Managed, x.State.Vocabulary = nil, nil
	for _, values := range t.values {
		seen := sightings{make(Hashes, 0, len(values)), make(Words, 0, len(values))}
		for value, origin := range values {
			seen.Values, seen.Origins = append(seen.Values, value), append(seen.Origins, uint32(origin))
		}
		x.Sightings = append(x.Sightings, seen)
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
	t.origins, t.read, t.count = x.Origins, x.Read, x.Count
	for _, seen := range x.Sightings {
		values := make(map[uint64]int32, len(seen.Values))
		for i, value := range seen.Values {
			values[value] = int32(seen.Origins[i])
		}
		t.values = append(t.values, values)
	}
	return s
}
