package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/stretchr/testify/require"
)

// A folder is watched on a real disk, with the system's own events, by a clock that moves only when the test says.
// There is no poll, so only events are tested.
type folder struct {
	*testing.T
	root  string
	loads chan string

	// The clock would stand still for a watcher that waited on the system, so the test passes the events on.
	fromSystem, toWatcher chan fsnotify.Event
	marks                 string // a folder in which a new entry marks the end of the events so far
}

func matches(name string) bool { return strings.HasSuffix(name, ".bdsl") }

func readInto(files Files, dir, prefix string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, statErr := os.Stat(path)
		switch {
		case err != nil || strings.HasPrefix(entry.Name(), "."):
		case statErr == nil && info.IsDir():
			err = readInto(files, path, prefix+entry.Name()+"/")
		case matches(path):
			files[prefix+entry.Name()], err = os.ReadFile(path)
		}
	}
	return err
}

func newFolder(t *testing.T) *folder {
	return &folder{T: t, root: t.TempDir(), marks: t.TempDir(), loads: make(chan string, 1000)}
}

// watch runs steps while dir is watched.
func (f *folder) watch(dir string, steps func()) {
	w, first := New(Options{
		Dir: f.path(dir), Matches: matches,
		Read: func() (Files, error) {
			files := Files{}
			return files, readInto(files, f.path(dir), "")
		},
	})
	defer w.Close()
	require.NoError(f, w.Deaf)
	require.NoError(f, w.events.Add(f.marks))
	load := func(s State) {
		f.loads <- strings.TrimPrefix(fmt.Sprintf("%s", s.Files), "map")
		w.InUse(s.Files)
	}
	load(first)
	synctest.Test(f.T, func(t *testing.T) {
		f.T, f.fromSystem, f.toWatcher = t, w.events.Events, make(chan fsnotify.Event)
		w.events.Events, w.events.Errors = f.toWatcher, nil
		go w.Run(t.Context(), load)
		synctest.Wait()
		steps()
	})
}

// after gives the watcher the events so far, lets time pass, and wants exactly these states to have been loaded.
func (f *folder) after(pause time.Duration, want ...string) {
	f.Helper()
	mark, err := os.MkdirTemp(f.marks, "")
	require.NoError(f, err)
	for event := <-f.fromSystem; event.Name != mark; event = <-f.fromSystem {
		f.toWatcher <- event
	}
	time.Sleep(pause)
	synctest.Wait()
	var got []string
	for len(f.loads) > 0 {
		got = append(got, <-f.loads)
	}
	require.Equal(f, want, got)
}

// next wants one state, as soon as a save counts as finished.
func (f *folder) next(want string) {
	f.Helper()
	f.after(quiet, want)
}

func (f *folder) path(name string) string { return filepath.Join(f.root, name) }
func (f *folder) remove(name string)      { require.NoError(f, os.RemoveAll(f.path(name))) }
func (f *folder) rename(from, to string)  { require.NoError(f, os.Rename(f.path(from), f.path(to))) }

func (f *folder) write(name, text string) {
	require.NoError(f, os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
	require.NoError(f, os.WriteFile(f.path(name), []byte(text), 0o600))
}

func (f *folder) link(name, target string) {
	require.NoError(f, os.Symlink(target, f.path(".link")))
	f.rename(".link", name)
}
