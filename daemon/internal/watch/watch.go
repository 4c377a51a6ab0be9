// Package watch follows a folder of files through every way that they are saved.
//
// It does not interpret file events, which differ by editor and by system. Any event that may
// matter leads to reading the whole folder again, and to comparing that with what was there.
package watch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	quiet     = 10 * time.Millisecond  // without events, after which a save counts as finished
	longest   = 250 * time.Millisecond // that a run of events can put off a reading
	vanishing = 500 * time.Millisecond // for which a file that is gone keeps its text
	writing   = 2 * time.Second        // for which a writer that has not closed its file is waited for
)

var errUnfinished = errors.New("a file is still being written")

// Files are contents by path within the folder.
type Files = map[string][]byte

// Options say what to watch.
type Options struct {
	Dir     string
	Matches func(name string) bool // whether Read would read a file of this name
	Read    func() (Files, error)
	// Poll is how often the folder is read unprompted, for file systems that send no events. Zero is never.
	Poll time.Duration
}

// A State is a folder as it should be loaded.
type State struct {
	Files Files
	Err   error // why the folder cannot be read
}

// A Watcher follows one folder.
type Watcher struct {
	Options
	// Deaf is why the system gives no events, if it does not. The poll still finds changes.
	Deaf error

	events *fsnotify.Watcher
	places places

	kept Files
	gone map[string]time.Time // when each file of kept was first missed
	last *State

	whole        Files // the latest reading that counted
	writingSince time.Time
}

// New starts watching, and returns the folder's first state. The folder need not exist.
func New(opts Options) (*Watcher, State) {
	w := &Watcher{Options: opts}
	if w.events, w.Deaf = fsnotify.NewWatcher(); w.Deaf != nil {
		w.events = &fsnotify.Watcher{} // whose channels are silent
	}
	first, _ := w.look()
	w.last = &first
	return w, first
}

// InUse says that files were loaded: theirs is the text to keep from now on. Call it before Run, or from load.
func (w *Watcher) InUse(files Files) { w.kept = files }

// Close frees the watcher, once Run has returned.
func (w *Watcher) Close() error {
	if w.Deaf != nil {
		return nil
	}
	return w.events.Close()
}

// Run gives each new state of the folder to load, until ctx ends.
func (w *Watcher) Run(ctx context.Context, load func(State)) {
	var first time.Time // of the events not yet acted on
	timer := time.NewTimer(0)
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			first = time.Time{}
			state, wait := w.look()
			if wait > 0 {
				timer.Reset(wait)
			}
			if !state.equal(*w.last) {
				w.last = &state
				load(state)
			}
			continue
		case <-w.events.Errors: //nolint:errcheck // whichever it is, events were dropped and anything may have changed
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

// look returns the folder's state, and how soon to look again unprompted, or zero.
func (w *Watcher) look() (State, time.Duration) {
	// Watches come first, so that what the reading misses causes an event.
	if w.Deaf == nil {
		w.places = w.places.update(w.events, w.Dir)
	}
	files, err := w.readWhole()
	if errors.Is(err, errUnfinished) {
		return *w.last, quiet
	} else if err != nil {
		return State{Err: err}, w.Poll
	}
	state, wait := w.settle(files, time.Now())
	return state, cmp.Or(wait, w.Poll)
}

// readWhole reads until two readings agree, so that a swap of the folder cannot give half of each version.
func (w *Watcher) readWhole() (files Files, err error) {
	before := w.whole
	for range 4 {
		files, err = w.Read()
		if err == nil && before != nil && sameFiles(files, before) || err != nil && !errors.Is(err, fs.ErrNotExist) {
			break
		}
		// Between readings, so that if the writer has just finished, the next one differs.
		if w.unfinished(files) {
			return nil, errUnfinished
		}
		before = files
	}
	w.whole, w.writingSince = files, time.Time{}
	return files, err
}

// unfinished reports whether to wait for the writer of a file that has changed.
func (w *Watcher) unfinished(files Files) bool {
	for name, text := range files {
		if w.last != nil && !bytes.Equal(text, w.whole[name]) && beingWritten(filepath.Join(w.Dir, name)) {
			w.writingSince = cmp.Or(w.writingSince, time.Now())
			return time.Since(w.writingSince) < writing
		}
	}
	return false
}

func (s State) equal(other State) bool {
	if s.Err != nil || other.Err != nil {
		return s.Err != nil && other.Err != nil && s.Err.Error() == other.Err.Error()
	}
	return sameFiles(s.Files, other.Files)
}

func sameFiles(a, b Files) bool { return maps.EqualFunc(a, b, bytes.Equal) }
