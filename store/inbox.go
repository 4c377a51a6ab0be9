package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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

// Session implements [engine.Journal].
func (in Inbox) Session(id string) (records []engine.Record, err error) {
	// The inbox comes first: the writer stores a record before it removes its file, so none is missed by both.
	var waiting []engine.Record
	paths, err := letters(in.Dir, nameOf(id))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if record, err := readLetter(path); err == nil {
			waiting = append(waiting, *record)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if in.Store != nil {
		records, err = in.Store.Session(id)
	}
	waiting = slices.DeleteFunc(waiting, func(w engine.Record) bool {
		return slices.ContainsFunc(records, func(r engine.Record) bool {
			return r.Time.UnixMicro() == w.Time.UnixMicro() && r.Event.ID == w.Event.ID
		})
	})
	if mayExist(marker(in.Dir, owedPrefix, id)) {
		waiting = append(waiting, gapIn(id))
	}
	return append(records, waiting...), err
}

func gapIn(session string) engine.Record {
	return engine.Record{Event: wire.Event{Type: wire.Usage, Session: session, Incomplete: true}}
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
