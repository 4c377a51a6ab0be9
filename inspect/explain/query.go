package explain

import (
	"errors"
	"strconv"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

// A Query is a filter that keeps its place in the log.
type Query struct{ store.Filter }

// KeepLast moves the query past all but the last n records that it picks.
func (q *Query) KeepLast(s *store.Store, n int) error {
	backwards := q.Filter
	backwards.NewestFirst = true
	for record, err := range s.Outlines(backwards) {
		if err != nil {
			return err
		} else if n--; n < 0 {
			q.After = record.Seq
			break
		}
	}
	return nil
}

// Advance visits the records that the query picks, oldest first, and moves it to the end of the log.
func (q *Query) Advance(s *store.Store, visit func(*engine.Record) error) error {
	end, err := s.End()
	if err != nil {
		return err
	}
	filter := q.Filter
	filter.Before, q.After = end+1, max(q.After, end)
	for record, err := range s.Records(filter) {
		if err == nil {
			err = visit(record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Find returns the decision that a user means by a number or an id, or by "" the latest stop.
// Within a session an id comes first, since hosts number their calls too.
func Find(s *store.Store, session, what string) (*engine.Record, error) {
	filter := store.Filter{Session: session, ID: what, Types: DecisionTypes()}
	if what == "" {
		filter.Actions = []string{wire.Ask, wire.Block}
	}
	number, notNumber := strconv.ParseInt(what, 10, 64)
	if notNumber == nil && session == "" {
		return s.Record(number)
	}
	record, err := s.Latest(filter)
	if notNumber == nil && errors.Is(err, store.ErrNoRecord) {
		filter.ID, filter.After, filter.Before = "", number-1, number+1
		return s.Latest(filter)
	}
	return record, err
}
