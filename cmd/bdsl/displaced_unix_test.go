//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/reach"
)

func TestADaemonWhoseFolderIsRemovedMakesWay(t *testing.T) {
	t.Parallel()
	state := filepath.Join(t.TempDir(), "state")
	start := func() *served {
		home := t.TempDir()
		s, err := startDaemon(home, state, []string{"HOME=" + home}, "--listen", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(s.kill)
		return s
	}
	first := start()
	require.NoError(t, first.stall(true)) // so that it ends after the second has started
	require.NoError(t, os.RemoveAll(state))
	start()
	require.NoError(t, first.stall(false))

	select {
	case <-first.ended:
	case <-time.After(patience):
		t.Fatal("the first daemon is still running")
	}
	assert.Contains(t, first.output(), "has been removed or replaced")
	assert.FileExists(t, filepath.Join(state, reach.SocketFile))
	assert.FileExists(t, filepath.Join(state, reach.AddressFile))
}
