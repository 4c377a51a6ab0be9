package store

import (
	"fmt"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// Forgotten is what a forgetting dropped.
type Forgotten struct {
	Answers int      `json:"answers"`
	Shapes  []string `json:"shapes,omitempty"` // those of them that were stored as text
}

// Forget drops answers from the store, and from the engine that goes by it.
func (s *Store) Forget(e *engine.Engine, f engine.Forgetting) (forgotten Forgotten, err error) {
	var record *engine.Record
	if f.Like != 0 {
		if record, err = s.Record(f.Like); err != nil {
			return forgotten, err
		}
	}
	var all []engine.Evidence
	for evidence, err := range s.Evidence() {
		if err != nil {
			return forgotten, err
		}
		all = append(all, *evidence)
	}
	dropped, err := e.Forgets(f, record, all)
	if err != nil {
		return forgotten, err
	}
	var changes []engine.Tally
	err = s.write(synced, func(w *writer) error {
		changes = nil
		for _, evidence := range dropped {
			withdrawn, err := w.dropEvidence(evidence)
			if err != nil {
				return err
			}
			changes = append(changes, withdrawn...)
		}
		return nil
	})
	if err != nil {
		return forgotten, fmt.Errorf("%w: %w", engine.ErrNotKept, err)
	}
	e.Learn(changes)
	forgotten.Answers, forgotten.Shapes = engine.Summarise(dropped)
	return forgotten, nil
}

// dropEvidence returns the change to the tallies. A tally that is left with no evidence goes too, since it may name something private.
func (w *writer) dropEvidence(e engine.Evidence) ([]engine.Tally, error) {
	e.Yes, e.No = 0, 0
	changes, err := w.putEvidence(e, always)
	var tally int64
	if err == nil {
		err = w.scan(`DELETE FROM evidence WHERE key = ? RETURNING tally`, []any{e.Key}, &tally)
	}
	if err == nil && e.Kind == engine.Shape {
		_, err = w.run(`DELETE FROM tallies WHERE id = ? AND NOT EXISTS (SELECT 1 FROM evidence WHERE tally = tallies.id)`, tally)
	}
	return changes, err
}
