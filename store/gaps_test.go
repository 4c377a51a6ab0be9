//go:build unix

package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

func TestWhatCannotBeLookedForIsNotTakenForAbsent(t *testing.T) {
	dir := t.TempDir()
	assert.False(t, HasGap(dir, "s"))
	require.NoError(t, os.Symlink("inbox", filepath.Join(dir, "inbox"))) // a loop, which not even root can read
	assert.True(t, HasGap(inboxOf(dir), "s"))
	_, err := Inbox{Dir: dir}.waiting(engine.Part{Session: "s"})
	assert.Error(t, err)
}
