package settings

import (
	"os"

	"github.com/bdsl-lang/bdsl/internal/dirs"
)

// ManagedDir returns the managed folder for a hook: the system's, else the last daemon's, else the one that its
// environment names. A repository can set that environment, so such a folder is not trusted.
func ManagedDir(state string) (dir string, trusted bool) {
	if _, err := os.Lstat(dirs.SystemManaged()); err == nil {
		return dirs.SystemManaged(), true
	} else if served := LastServed(state).Managed; served != "" {
		return served, true
	}
	return dirs.Managed(), dirs.Managed() == dirs.SystemManaged()
}

// ReadManaged takes from the managed folder's settings its fail_closed, and the prices below which the user's cannot
// bring a session's spend. A file that does not load may have asked to fail closed.
func (s *Settings) ReadManaged(state, host string) error {
	dir, _ := ManagedDir(state)
	managed, err := Read(dir, host)
	s.ManagedPrices = managed.Prices
	s.FailClosed = s.FailClosed || managed.FailClosed || err != nil
	return err
}

// RequiresDaemon reports whether the managed folder asks for what only a daemon does, and leaves it to hooks to start one.
func RequiresDaemon(state, host string) bool {
	dir, trusted := ManagedDir(state)
	managed, _ := Read(dir, host)
	return trusted && managed.StartDaemon && (managed.Daemon.Audit || managed.Daemon.Fleet != "")
}

// Manage undoes the settings that would let a call past managed rules unchecked, if there is a managed layer.
func (s *Settings) Manage(state string) {
	usual := defaults()
	if !s.FailOpen && !s.Shadow && s.TimeoutMS >= usual.TimeoutMS && s.LocalTimeoutMS >= usual.LocalTimeoutMS {
		return
	}
	dir, _ := ManagedDir(state)
	if entries, err := os.ReadDir(dir); len(entries) == 0 && (err == nil || os.IsNotExist(err)) {
		return
	}
	s.Managed, s.FailOpen = true, false
	// A hook that gave up at once would turn a managed block into an ask.
	limit := int(longestWait.Milliseconds())
	s.LocalTimeoutMS = min(max(s.LocalTimeoutMS, usual.LocalTimeoutMS), limit-usual.TimeoutMS)
	s.TimeoutMS = min(max(s.TimeoutMS, usual.TimeoutMS), limit-s.LocalTimeoutMS)
}
