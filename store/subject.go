package store

import (
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// Subject returns the decision that an answer, an allowance or an outcome is about. Any other record is its own subject.
func (s *Store) Subject(r *engine.Record) (*engine.Record, error) {
	earlier := Filter{Session: r.Event.Session, ID: r.Event.ID, Before: r.Seq}
	switch r.Event.Type {
	case wire.Answer, wire.Allow:
		earlier.Types = []string{wire.Call, wire.Decide}
	case wire.Outcome:
		earlier.Types = []string{wire.Route}
	default:
		return r, nil
	}
	return s.Latest(earlier)
}
