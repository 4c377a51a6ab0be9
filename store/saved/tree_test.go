//go:build unix

package saved_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store/saved"
)

// A site is a project and a state folder.
type site struct {
	testing.TB
	saved.Store
	policy.SaveLimits
	project string
}

func newSite(t testing.TB) *site {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	s := &site{t, saved.Store(filepath.Join(dir, "state #1")), policy.SaveLimits{Files: 5000, Bytes: 50e6, Capacity: 100e6, Keep: time.Hour}, filepath.Join(dir, "app")}
	require.NoError(t, os.Mkdir(s.project, 0o755))
	return s
}

func (s *site) at(name string) string { return s.project + "/" + name }

// put takes names and texts in turn. A text that starts with an arrow makes a link.
func (s *site) put(pairs ...string) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		path := s.at(pairs[0])
		require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(pairs[1], "-> "); isLink {
			require.NoError(s, os.Symlink(target, path))
		} else {
			require.NoError(s, os.WriteFile(path, []byte(pairs[1]), 0o644))
		}
	}
}

func (s *site) remove(names ...string) {
	for _, name := range names {
		require.NoError(s, os.RemoveAll(s.at(name)))
	}
}

func (s *site) read(name string) string {
	text, err := os.ReadFile(s.at(name))
	require.NoError(s, err)
	return string(text)
}

func (s *site) try(names ...string) (*saved.Set, error) {
	var paths []string
	for _, name := range names {
		paths = append(paths, s.at(name))
	}
	return s.Save(s.Context(), saved.Origin{Project: s.project}, paths, s.SaveLimits)
}

func (s *site) save(names ...string) *saved.Set {
	set, err := s.try(names...)
	require.NoError(s, err)
	require.NotNil(s, set)
	return set
}

func (s *site) restore(set *saved.Set) *saved.Restored {
	restored, err := s.Restore(s.Context(), set)
	require.NoError(s, err)
	require.Empty(s, restored.Failed)
	return restored
}

// tree describes all that is in the project.
func (s *site) tree() map[string]string {
	tree := map[string]string{}
	require.NoError(s, filepath.WalkDir(s.project, func(path string, d fs.DirEntry, err error) error {
		require.NoError(s, err)
		info, err := d.Info()
		content, _ := os.Readlink(path)
		if d.Type().IsRegular() {
			content = s.read(strings.TrimPrefix(path, s.project))
		}
		tree[path] = fmt.Sprint(info.Mode(), " ", content)
		return err
	}))
	return tree
}

func (s *site) database() string { return filepath.Join(string(s.Store), "saved.db") }

func (s *site) onDisk() int64 {
	info, err := os.Stat(s.database())
	require.NoError(s, err)
	return info.Size()
}
