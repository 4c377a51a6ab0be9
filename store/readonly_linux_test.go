package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

func TestAFolderThatCannotBeWrittenIsStillRead(t *testing.T) {
	if os.Geteuid() == 0 { // root can write anything
		require.NoError(t, syscall.Seteuid(65534))
		t.Cleanup(func() { require.NoError(t, syscall.Seteuid(0)) })
	}
	for _, crashed := range []bool{false, true} {
		live, dir := t.TempDir(), t.TempDir()
		s := open(t, live)
		release, err := Claim(live)
		require.NoError(t, err)
		release()
		require.NoError(t, s.Append(answer(evidence("k", "shell", 1, 0, noon))))
		if !crashed {
			require.NoError(t, s.Close())
		}
		require.NoError(t, os.CopyFS(dir, os.DirFS(live)))
		require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o500) }))
		t.Cleanup(func() { _ = os.Chmod(dir, 0o700) })

		release, err = Claim(dir)
		require.NoError(t, err)
		s = open(t, dir)
		tallies, err := s.Tallies()
		require.NoError(t, err)
		assert.Len(t, tallies, 1)
		assert.Error(t, s.Append(call("s", "1", wire.Ask, noon)))
		assert.Contains(t, s.Health().Error, "readonly")
		release()
	}
}
