package explain

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

// together is how long a stop in another session may still be the one that is meant.
const together = 10 * time.Minute

// LatestStop returns the stop that a user in dir means when they name none: the latest in their project, if it is in
// the session that was last at work there, and no session beside it has one too. Otherwise the error offers the choice.
func LatestStop(s *store.Store, dir string, now time.Time) (*engine.Record, error) {
	stops := store.Filter{Types: DecisionTypes(), Actions: []string{wire.Ask, wire.Block}}
	here := func(r *engine.Record) bool { return InProject(r, dir) }
	stop, err := latest(s, stops, here)
	if errors.Is(err, store.ErrNoRecord) {
		if stop, err = s.Latest(stops); err == nil {
			err = choice("the latest stop is in another project", stop)
		}
	}
	if err != nil {
		return nil, err
	}
	rival := func(r *engine.Record) bool { return here(r) && r.Event.Session != stop.Event.Session && !byHand(r) }
	stops.Since = now.Add(-together)
	if other, err := latest(s, stops, rival); err == nil && !byHand(stop) && unanswered(s, other) {
		return nil, choice("two sessions here have just been stopped", other, stop)
	}
	last, err := latest(s, store.Filter{Types: []string{wire.Call}, After: stop.Seq}, func(r *engine.Record) bool { return here(r) && !byHand(r) })
	if err == nil && rival(last) {
		return nil, choice("the latest stop is not in the session that was last at work here", stop)
	}
	return stop, nil
}

// unanswered reports whether nothing has been said of a stop, and its session has not ended.
func unanswered(s *store.Store, stop *engine.Record) bool {
	after := store.Filter{Session: stop.Event.Session, After: stop.Seq}
	if last, err := s.Latest(after); err == nil && last.Event.Type == wire.End {
		return false
	}
	after.ID = stop.Event.ID
	_, err := s.Latest(after)
	return err != nil
}

// byHand reports whether a call was only tried, with bdsl decide or bdsl doctor.
func byHand(r *engine.Record) bool {
	return strings.HasPrefix(r.Event.Session, "cli-") || strings.HasPrefix(r.Event.Session, "doctor-")
}

func latest(s *store.Store, filter store.Filter, wanted func(*engine.Record) bool) (*engine.Record, error) {
	filter.NewestFirst = true
	for record, err := range s.Records(filter) {
		if err != nil || wanted(record) {
			return record, err
		}
	}
	return nil, store.ErrNoRecord
}

// InProject reports whether dir is in the project of a record. One that names no folder belongs to any.
func InProject(r *engine.Record, dir string) bool {
	made := cmp.Or(r.Event.Root, r.Event.Cwd)
	if made == "" {
		return true
	}
	project, _ := load.RepositoryOf(made)
	for ; !load.SameFolder(dir, project); dir = filepath.Dir(dir) {
		if own, found := load.RepositoryOf(dir); found && own == dir || dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}

func choice(why string, records ...*engine.Record) error {
	text := why + ", so give the number of the one that you mean:"
	for _, record := range records {
		text += "\n" + EntryOf(record).Line()
	}
	return errors.New(text)
}
