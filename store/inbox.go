package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// An Inbox is the journal of a process that is not the folder's writer. It leaves each record in a file, named
// by its time and its session, for the writer to collect. So a daemon that stalls and recovers has missed nothing.
type Inbox struct {
	Dir   string // the state folder
	Store *Store // read-only; nil if there is none yet
}

// A letter is a record in the inbox.
type letter struct {
	engine.Record
	Change []byte `json:"change"`
}

func inboxOf(dir string) string { return filepath.Join(dir, "inbox") }

// Append implements [engine.Journal].
func (in Inbox) Append(r *engine.Record) error {
	text, err := wirejson.Marshal(letter{*r, r.Change})
	if err == nil {
		err = os.MkdirAll(inboxOf(in.Dir), 0o700)
	}
	if err == nil {
		err = atomicfile.Write(filepath.Join(inboxOf(in.Dir), fmt.Sprintf("%020d-%d-%s", r.Time.UnixNano(), os.Getpid(), nameOf(r.Event.Session))), text, 0o600)
	}
	if err != nil {
		MarkGap(in.Dir, r.Event.Session)
	}
	return err
}

// Session implements [engine.Log].
func (in Inbox) Session(part engine.Part) iter.Seq2[*engine.Record, error] {
	return func(yield func(*engine.Record, error) bool) {
		// The inbox comes first: the writer stores a record before it removes its file, so none is missed by both.
		waiting, err := in.waiting(part)
		if err != nil {
			yield(nil, err)
			return
		}
		if in.Store != nil {
			for r, err := range in.Store.Session(part) {
				if !yield(r, err) || err != nil {
					return
				}
				waiting = slices.DeleteFunc(waiting, func(w *engine.Record) bool {
					return r.Time.UnixMicro() == w.Time.UnixMicro() && r.Event.ID == w.Event.ID
				})
			}
		}
		if part.ID == "" && mayExist(marker(in.Dir, owedPrefix, part.Session)) {
			waiting = append(waiting, gapIn(part.Session))
		}
		for _, r := range waiting {
			if !yield(r, nil) {
				return
			}
		}
	}
}

func (in Inbox) waiting(part engine.Part) (records []*engine.Record, err error) {
	if part.Before != 0 {
		return nil, nil
	}
	paths, err := letters(in.Dir, nameOf(part.Session))
	for _, path := range paths {
		switch r, err := readLetter(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case part.Has(r.Event.Type, r.Event.ID == part.ID):
			records = append(records, r)
		}
	}
	return records, err
}

// Checkpoint implements [engine.Log].
func (in Inbox) Checkpoint(session string, before int64) (engine.Checkpoint, error) {
	if in.Store == nil {
		return engine.Checkpoint{}, nil
	}
	return in.Store.Checkpoint(session, before)
}

// SetCheckpoint implements [engine.Journal]. That is left to the writer.
func (Inbox) SetCheckpoint(string, engine.Checkpoint) error { return errReadOnly }

func gapIn(session string) *engine.Record {
	return &engine.Record{Event: wire.Event{Type: wire.Usage, Session: session, Incomplete: true}}
}

// Collect gives adopt each record in the inbox, oldest first, and removes it. One that cannot be adopted leaves a gap.
func (s *Store) Collect(adopt func(*engine.Record) error) error {
	s.collecting.Lock()
	defer s.collecting.Unlock()
	paths, failure := letters(s.dir(), "")
	for _, path := range paths {
		record, err := readLetter(path)
		if err == nil {
			err = adopt(record)
		}
		switch {
		case errors.Is(err, engine.ErrNotKept): // an answer, which can wait for the disk to have room
		case err == nil, errors.Is(err, engine.ErrUnknownID):
			_ = os.Remove(path)
		default:
			failure = cmp.Or(failure, fmt.Errorf("%s: %w", path, err))
			gap := filepath.Join(s.dir(), gapPrefix+path[strings.LastIndex(path, "-")+1:])
			if os.WriteFile(gap, nil, 0o600) == nil {
				_ = os.Remove(path)
			}
		}
	}
	return failure
}

// letters returns the paths of those whose names end so, oldest first.
func letters(dir, suffix string) (paths []string, _ error) {
	entries, err := os.ReadDir(inboxOf(dir))
	if errors.Is(err, fs.ErrNotExist) { // there is none until it is needed
		return nil, nil
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && strings.HasSuffix(name, suffix) {
			paths = append(paths, filepath.Join(inboxOf(dir), name))
		}
	}
	return paths, err
}

func readLetter(path string) (*engine.Record, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var l letter
	err = wirejson.Explain(wirejson.Unmarshal(text, &l))
	l.Record.Change = l.Change
	return &l.Record, err
}
