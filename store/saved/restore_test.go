//go:build unix

package saved_test

import (
	"bytes"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRestoreBringsBackBytesModesLinksAndFolders(t *testing.T) {
	s := newSite(t)
	s.put("a/b/run.sh", "#!/bin/sh\n", "a/b/empty", "", "a/b/large", noise(1, 2<<20+5), "a/b/link", "-> run.sh", "a/b/dangling", "-> /no/where",
		"a/b/up", "-> ..", "a/b/line\nbreak 'é'", "odd", "a/b/sealed/file", "x", "a/b.txt", "beside")
	require.NoError(t, os.Mkdir(s.at("a/b/hollow"), 0o750))
	for name, mode := range map[string]os.FileMode{"a": 0o711, "a/b/run.sh": 0o775, "a/b/empty": 0o400, "a/b/sealed": 0o555} {
		require.NoError(t, os.Chmod(s.at(name), mode))
	}
	unseal := func() { require.NoError(t, os.Chmod(s.at("a/b/sealed"), 0o755)) }
	defer unseal()
	before := s.tree()
	set := s.save("a/b", "a/b.txt")
	unseal()
	s.remove("")

	restored := s.restore(set)
	assert.Equal(t, before, s.tree())
	assert.Len(t, restored.Written, set.Files)
	assert.Nil(t, restored.Overwritten)

	again := s.restore(set)
	assert.Empty(t, again.Written)
	assert.Equal(t, set.Files, again.Unchanged)
}

func TestWhatIsInTheWayIsSavedFirstWhateverItIs(t *testing.T) {
	s := newSite(t)
	s.put("edited", "old", "now-folder", "old", "now-file/a", "old", "now-link", "old", "link", "-> old", "mode", "same")
	before := s.tree()
	set := s.save(".")
	s.remove("now-folder", "now-file", "now-link", "link")
	s.put("edited", "new", "now-folder/deep/a", "new", "now-file", "new", "now-link", "-> edited", "link", "-> new")
	require.NoError(t, os.Chmod(s.at("mode"), 0o600))
	after := s.tree()

	overwritten := s.restore(set).Overwritten
	assert.Equal(t, before, s.tree())
	assert.Equal(t, set.Name, overwritten.Undoing)
	s.restore(overwritten)
	assert.Equal(t, after, s.tree())
}

func TestRestoreWritesThroughNoLink(t *testing.T) {
	s, elsewhere := newSite(t), newSite(t)
	s.put("soft", "mine", "hard", "mine", "pipe", "mine", "dir/file", "mine", "dir/sub/new", "mine")
	elsewhere.put("file", "theirs", "sub/other", "theirs")
	mine, theirs := s.tree(), elsewhere.tree()
	set := s.save("soft", "hard", "pipe", "dir/file", "dir/sub/new")
	s.remove("soft", "hard", "pipe", "dir")
	s.put("soft", "-> "+elsewhere.at("file"), "dir", "-> "+elsewhere.project)
	require.NoError(t, os.Link(elsewhere.at("file"), s.at("hard")))
	require.NoError(t, syscall.Mkfifo(s.at("pipe"), 0o600))
	s.restore(set)
	assert.Equal(t, mine, s.tree())
	assert.Equal(t, theirs, elsewhere.tree())

	s.remove("")
	require.NoError(t, os.Symlink(elsewhere.project, s.project))
	restored, err := s.Restore(t.Context(), set)
	require.NoError(t, err)
	require.Len(t, restored.Failed, 1)
	assert.ErrorContains(t, restored.Failed[0], "is now a link")
	assert.Equal(t, theirs, elsewhere.tree())
}

func TestAPathIsResolvedAsTheSystemWould(t *testing.T) {
	s := newSite(t)
	s.put("real/deep/a", "a", "real/b", "right", "b", "wrong", "link", "-> real/deep")
	before := s.tree()
	assert.Zero(t, s.save("link").Bytes)
	set := s.save("link/", "link/../b")
	s.remove("real")
	s.restore(set)
	assert.Equal(t, before, s.tree())
}

func TestADamagedCopyReplacesNothing(t *testing.T) {
	s := newSite(t)
	s.put("a", noise(1, 100), "b", "whole")
	set := s.save("a", "b")
	database, err := os.ReadFile(s.database())
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(s.database(), bytes.Replace(database, []byte(noise(1, 100)), []byte(noise(2, 100)), 1), 0o600))
	s.put("a", "newer")
	want := s.tree()
	s.remove("b")

	restored, err := s.Restore(t.Context(), set)
	require.NoError(t, err)
	require.Len(t, restored.Failed, 1)
	assert.ErrorContains(t, restored.Failed[0], "a was not restored: its saved copy is damaged")
	assert.Equal(t, want, s.tree())
}
