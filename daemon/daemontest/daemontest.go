// Package daemontest lets a test find and end a daemon that it did not start itself, such as a hook's.
package daemontest

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/daemon/client"
	"github.com/bdsl-lang/bdsl/internal/reach"
)

// Find returns the daemon of a state folder, or nil if none answers.
func Find(state string) *os.Process {
	status, err := client.StatusOf(state)
	if err != nil || status.PID <= 0 {
		return nil
	}
	process, _ := os.FindProcess(status.PID)
	return process
}

// Kill returns once no daemon holds the folder. One that is still starting, or dying, could write to it as it is removed.
func Kill(t testing.TB, state string) {
	t.Helper()
	require.Eventually(t, func() bool {
		if daemon := Find(state); daemon != nil {
			_ = daemon.Kill() // it may have just ended
		}
		return !reach.Held(state)
	}, time.Minute, 5*time.Millisecond, "a daemon still holds %s", state)
}
