//go:build unix

package saved_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/store/saved"
)

// noise returns text that does not compress.
func noise(seed byte, size int) string {
	text := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(text)
	return string(text)
}

func TestContentsArePrivateCompressedAndStoredOnce(t *testing.T) {
	s := newSite(t)
	s.put("a", noise(1, 1e6), "b", noise(1, 1e6), "c", strings.Repeat("the same line\n", 1e6))
	before := s.tree()
	s.save("a", "b", "c")
	s.save("a")
	assert.Less(t, s.onDisk(), int64(1.2e6))
	assert.Equal(t, before, s.tree())

	files, _ := filepath.Glob(string(s.Store) + "/*")
	for _, path := range append(files, string(s.Store)) {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Zero(t, info.Mode()&0o077, path)
	}
}

func TestWhatHoldsNothingIsPassedOver(t *testing.T) {
	s := newSite(t)
	s.put("file", "text")
	require.NoError(t, syscall.Mkfifo(s.at("pipe"), 0o600))
	set, err := s.try("pipe", "gone", "gone/too", "file/below")
	assert.NoError(t, err)
	assert.Nil(t, set)
	assert.NoDirExists(t, string(s.Store))
	assert.Equal(t, 1, s.save(".", "file").Files)
}

func TestAFileThatBecomesAFIFOIsNotWaitedFor(t *testing.T) {
	s := newSite(t)
	s.put("file", "text")
	s.IsSecret = func(path string) bool {
		assert.NoError(t, os.Remove(path))
		assert.NoError(t, syscall.Mkfifo(path, 0o600))
		return false
	}
	_, err := s.try("file")
	assert.ErrorContains(t, err, "changed while it was being saved")
}

func TestAReadThatNeverEndsIsLeftBehind(t *testing.T) {
	s := newSite(t)
	s.put("file", "text")
	ctx, giveUp := context.WithCancel(t.Context())
	stuck := s.SaveLimits
	stuck.HoldsSecret = func(string) bool {
		giveUp()
		<-t.Context().Done()
		return true
	}
	_, err := s.Save(ctx, saved.Origin{}, []string{s.at("file")}, stuck)
	assert.ErrorContains(t, err, "too long")
	s.save("file")
}

func TestWhatCannotBeSavedIsNamedAndTheRestIsSaved(t *testing.T) {
	for name, why := range map[string]string{
		"named.pem": "named.pem holds a secret",
		"inside":    "inside holds a secret",
		"across":    "across holds a secret",
		"large":     "large is larger than the limit of 3 MB",
		"..":        "would take the saved files with it",
	} {
		s := newSite(t)
		s.put("plain", "text", "named.pem", "x", "inside", "a SECRET", "across", strings.Repeat(" ", 1<<20-3)+"SECRET", "large", noise(1, 3e6+1))
		s.Bytes = 3e6
		s.IsSecret = func(path string) bool { return strings.HasSuffix(path, ".pem") }
		s.HoldsSecret = func(text string) bool { return strings.Contains(text, "SECRET") }
		set, err := s.try(name, "plain")
		assert.ErrorContains(t, err, why)
		require.NotNil(t, set, name)
		assert.Equal(t, int64(len("text")), set.Bytes, name)
	}
}

func TestTooMuchIsRefusedUnread(t *testing.T) {
	s := newSite(t)
	s.put("d/a", "123", "d/b", "456", "d/c", "789")
	s.HoldsSecret = func(string) bool { return assert.Fail(t, "a file was read") }
	s.Files, s.Bytes = 2, 9
	_, err := s.try("d")
	assert.EqualError(t, err, "there are more files than the limit of 2")
	s.Files, s.Bytes = 3, 8
	_, err = s.try("d")
	assert.EqualError(t, err, "the files are larger than the limit of 8 B")
	_, err = s.Save(t.Context(), saved.Origin{}, []string{"$DIR/a"}, s.SaveLimits)
	assert.EqualError(t, err, "it is not known where $DIR/a is")
}

func TestAFullCapEvictsNothingAndExpiryMakesRoom(t *testing.T) {
	s := newSite(t)
	s.put("old", noise(1, 1e6), "shared", noise(2, 1e5), "new", noise(3, 1e6))
	s.Capacity = 1.5e6
	old := s.save("old", "shared")
	s.Keep = 3 * time.Hour
	lasting := s.save("shared")
	s.Keep = time.Minute
	s.save("shared")
	_, err := s.try("new")
	assert.EqualError(t, err, "saved files would take more than their cap of 1.5 MB")
	assert.Less(t, s.onDisk(), s.Capacity)

	require.NoError(t, s.Expire(t.Context(), old.Until))
	s.remove("old")
	s.restore(old)

	require.NoError(t, s.Expire(t.Context(), old.Until.Add(time.Second)))
	_, err = s.Set(old.Name)
	assert.ErrorIs(t, err, saved.ErrNoSet)
	assert.Less(t, s.onDisk(), int64(2e5))
	s.remove("shared")
	s.restore(lasting)
	assert.Equal(t, noise(2, 1e5), s.read("shared"))

	s.Keep = 0
	s.save("old")
	assert.Equal(t, "s5", s.save("new").Name, "saving expires what is over, and gives no name twice")
}

func TestManySaveAndRestoreAtOnce(t *testing.T) {
	s := newSite(t)
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			name := fmt.Sprint("dir", i, "/file")
			s.put(name, name)
			set := s.save(name)
			s.put(name, "overwritten")
			s.restore(set)
			assert.Equal(t, name, s.read(name))
		})
	}
	all.Wait()
	sets, err := s.Sets()
	require.NoError(t, err)
	assert.Len(t, sets, 16)
}

func TestSetsBelongToTheirProject(t *testing.T) {
	s := newSite(t)
	s.put("one/.git/HEAD", "", "one/src/a", "a", "one-more/.git", "", "one-more/b", "b", "loose/deep/c", "c", "alias", "-> one")
	from := func(dir, file string) {
		_, err := s.Save(t.Context(), saved.Origin{Project: s.at(dir)}, []string{s.at(file)}, s.SaveLimits)
		require.NoError(t, err)
	}
	from("one/src", "loose/deep/c")
	from("one-more", "one-more/b")
	from("loose", "alias/src/a")
	for dir, want := range map[string]string{"one": "s3 s1", "alias/src": "s3 s1", "one-more": "s2", "loose/deep": "s3", ".": ""} {
		sets, err := s.SetsAt(s.at(dir))
		require.NoError(t, err)
		var names []string
		for _, set := range sets {
			names = append(names, set.Name)
		}
		assert.Equal(t, want, strings.Join(names, " "), dir)
	}
}
