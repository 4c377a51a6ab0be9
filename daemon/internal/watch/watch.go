// Package watch follows a folder of files through every way that they are saved.
//
// It does not interpret file events, which differ by editor and by system. Any event that may
// matter leads to reading the whole folder again, and to comparing that with what was there.
package watch

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	quiet     = 10 * time.Millisecond  // without events, after which a save counts as finished
	longest   = 250 * time.Millisecond // that a run of events can put off a reading
	vanishing = 500 * time.Millisecond // for which a file that is gone keeps its text
)

// Files are contents by path within the folder.
type Files = map[string][]byte

// Options say what to watch.
type Options struct {
	Dir     string
	Matches func(name string) bool // whether Read would read a file of this name
	Read    func() (Files, error)
	// Poll is how often the folder is read unprompted, for file systems that send no events. Zero is never.
	Poll time.Duration
	// Kept is the text that was in use before, for files that are found empty.
	Kept Files
	// Load is given each new state of the folder, and reports whether it was put to use.
	Load func(State) bool
}

// A State is a folder as it should be loaded.
type State struct {
	Files Files
	Empty []string // files that were saved empty, and keep their text
	Err   error    // why the folder cannot be read
}

// A Watcher follows one folder.
type Watcher struct {
	Options
	events *fsnotify.Watcher
	places places

	last *State
	gone map[string]time.Time // when each file of Kept was first missed
}

// New loads the folder once before it returns. The folder need not exist.
func New(opts Options) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{Options: opts, events: events}
	w.look()
	return w, nil
}

// Run loads each change until ctx ends, and then frees the watcher.
func (w *Watcher) Run(ctx context.Context) {
	defer w.events.Close()
	var first time.Time // of the events not yet acted on
	timer := time.NewTimer(0)
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			first = time.Time{}
			if wait := w.look(); wait > 0 {
				timer.Reset(wait)
			}
			continue
		case <-w.events.Errors: // events were dropped, so anything may have changed
		case event := <-w.events.Events:
			if !w.places.concern(event, w.Matches) {
				continue
			}
		}
		if first.IsZero() {
			first = time.Now()
		}
		timer.Reset(min(quiet, longest-time.Since(first)))
	}
}

// look loads the folder if it changed, and returns how soon to look again unprompted, or zero.
func (w *Watcher) look() time.Duration {
	// Watches come first, so that what the reading misses causes an event.
	w.places = w.places.update(w.events, w.Dir)
	files, err := w.readWhole()
	state, wait := State{Err: err}, time.Duration(0)
	if err == nil {
		state, wait = w.settle(files, time.Now())
	}
	if w.last == nil || !state.equal(*w.last) {
		w.last = &state
		if w.Load(state) {
			w.Kept = state.Files
		}
	}
	if wait == 0 {
		return w.Poll
	}
	return wait
}

// readWhole reads until two readings agree, so that a swap of the folder cannot give half of each version.
func (w *Watcher) readWhole() (files Files, err error) {
	var before Files
	if w.last != nil {
		before = w.last.Files
	}
	for range 4 {
		files, err = w.Read()
		if err == nil && before != nil && sameFiles(files, before) || err != nil && !errors.Is(err, fs.ErrNotExist) {
			break
		}
		before = files
	}
	return files, err
}

func (s State) equal(other State) bool {
	if s.Err != nil || other.Err != nil {
		return s.Err != nil && other.Err != nil && s.Err.Error() == other.Err.Error()
	}
	return sameFiles(s.Files, other.Files) && slices.Equal(s.Empty, other.Empty)
}

func sameFiles(a, b Files) bool { return maps.EqualFunc(a, b, bytes.Equal) }
