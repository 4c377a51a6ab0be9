package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A folder is a watched "policy" below a scratch root. There is no poll, so only events are tested.
type folder struct {
	*testing.T
	root  string
	loads chan string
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
	t.Parallel()
	return &folder{T: t, root: t.TempDir(), loads: make(chan string, 100)}
}

func (f *folder) watch(dir string) {
	w, first := New(Options{
		Dir: f.path(dir), Matches: matches,
		Read: func() (Files, error) {
			files := Files{}
			return files, readInto(files, f.path(dir), "")
		},
	})
	require.NoError(f, w.Deaf)
	load := func(s State) {
		text := strings.TrimPrefix(fmt.Sprintf("%s", s.Files), "map")
		f.loads <- text
		if s.Err == nil && !strings.Contains(text, "broken") {
			w.InUse(s.Files)
		}
	}
	load(first)
	var running sync.WaitGroup
	running.Go(func() { w.Run(f.Context(), load) })
	f.Cleanup(func() {
		running.Wait()
		assert.NoError(f, w.Close())
	})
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

// next is the next state loaded, but for those in which a write was caught between truncating and writing.
func (f *folder) next(want string) {
	f.Helper()
	for {
		select {
		case got := <-f.loads:
			if got == want || !strings.HasSuffix(got, " empty") {
				require.Equal(f, want, got)
				return
			}
		case <-time.After(10 * time.Second):
			require.Fail(f, "nothing was loaded", "want %s", want)
		}
	}
}

func TestWritesNewFilesAndSubfolders(t *testing.T) {
	f := newFolder(t)
	f.write("policy/a.bdsl", "1")
	f.watch("policy")
	f.next("[a.bdsl:1]")
	f.write("policy/a.bdsl", "2")
	f.next("[a.bdsl:2]")
	f.write("policy/notes.txt", "not policy")
	f.write("policy/x/y/b.bdsl", "3")
	f.next("[a.bdsl:2 x/y/b.bdsl:3]")
	f.write("policy/x/y/b.bdsl", "4")
	f.next("[a.bdsl:2 x/y/b.bdsl:4]")
	f.rename("policy/x", "policy/z")
	f.next("[a.bdsl:2 z/y/b.bdsl:4]")
	f.write("policy/z/y/b.bdsl", "5")
	f.next("[a.bdsl:2 z/y/b.bdsl:5]")
	f.remove("policy/a.bdsl")
	f.next("[z/y/b.bdsl:5]")
}

func TestSavesByRename(t *testing.T) {
	f := newFolder(t)
	f.write("policy/a.bdsl", "1")
	f.watch("policy")
	f.next("[a.bdsl:1]")
	for _, version := range []string{"2", "3"} {
		f.rename("policy/a.bdsl", "policy/a.bdsl~")
		time.Sleep(3 * quiet)
		f.write("policy/a.bdsl", version)
		f.remove("policy/a.bdsl~")
		f.next("[a.bdsl:" + version + "]")
	}
	f.write("policy/.a.tmp", "4")
	f.rename("policy/.a.tmp", "policy/a.bdsl")
	f.next("[a.bdsl:4]")
}

func TestHalfAFileIsNotLoaded(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells that a file is open for writing")
	}
	f := newFolder(t)
	f.write("policy/a.bdsl", "1")
	f.watch("policy")
	f.next("[a.bdsl:1]")
	file, err := os.Create(f.path("policy/a.bdsl"))
	require.NoError(t, err)
	for _, part := range []string{"one ", "whole"} {
		_, err = file.WriteString(part)
		require.NoError(t, err)
		time.Sleep(10 * quiet)
	}
	require.NoError(t, file.Close())
	f.next("[a.bdsl:one whole]")
}

func TestAConfigMapSwap(t *testing.T) {
	f := newFolder(t)
	f.write("policy/..v1/a.bdsl", "1")
	f.link("policy/..data", "..v1")
	f.link("policy/a.bdsl", "..data/a.bdsl")
	f.watch("policy")
	f.next("[a.bdsl:1]")
	for version := 2; version <= 3; version++ {
		f.write(fmt.Sprintf("policy/..v%d/a.bdsl", version), fmt.Sprint(version))
		f.link("policy/..data", fmt.Sprint("..v", version))
		f.remove(fmt.Sprint("policy/..v", version-1))
		f.next(fmt.Sprintf("[a.bdsl:%d]", version))
	}
}

func TestLinks(t *testing.T) {
	f := newFolder(t)
	f.write("one/policy/a.bdsl", "1")
	f.write("two/policy/a.bdsl", "3")
	f.write("dotfiles/text", "5")
	f.link("current", "one")
	f.link("policy", f.path("current/policy"))
	f.watch("policy")
	f.next("[a.bdsl:1]")
	f.write("one/policy/a.bdsl", "2")
	f.next("[a.bdsl:2]")
	f.link("current", "two")
	f.next("[a.bdsl:3]")
	f.write("two/policy/a.bdsl", "4")
	f.next("[a.bdsl:4]")
	f.link("two/policy/a.bdsl", "../../dotfiles/text")
	f.next("[a.bdsl:5]")
	f.write("dotfiles/text", "6")
	f.next("[a.bdsl:6]")
}

func TestAFolderThatAppearsAndIsReplaced(t *testing.T) {
	f := newFolder(t)
	f.watch("config/bdsl")
	f.next("[]")
	f.write("config/bdsl/a.bdsl", "1")
	f.next("[a.bdsl:1]")
	f.write("new/a.bdsl", "2")
	f.rename("config/bdsl", "old")
	f.rename("new", "config/bdsl")
	f.next("[a.bdsl:2]")
	f.write("config/bdsl/a.bdsl", "3")
	f.next("[a.bdsl:3]")
	f.remove("config")
	f.write("config/bdsl/a.bdsl", "4")
	f.next("[a.bdsl:4]")
	f.write("config/bdsl/a.bdsl", "5")
	f.next("[a.bdsl:5]")
	f.remove("config")
	f.next("[]")
}
