package local

import (
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

const (
	claimPatience = 30 * time.Second // longer than any hook
	claimPoll     = 5 * time.Millisecond
)

// ErrServed means that a daemon is the state folder's writer.
var ErrServed = errors.New("another daemon is using this state folder")

// Claim is [store.Claim] for one who must be the writer. It waits for a command or a hook to finish, but not for a daemon.
func Claim(dir string) (release func(), err error) {
	for deadline := time.Now().Add(claimPatience); ; time.Sleep(claimPoll) {
		if release, err = store.Claim(dir); !errors.Is(err, reach.ErrLocked) {
			return release, err
		}
		if daemon, err := reach.Dial(dir, (&net.Dialer{Timeout: time.Second}).Dial); err == nil {
			_ = daemon.Close()
			return nil, fmt.Errorf("%s: %w", dir, ErrServed)
		} else if time.Now().After(deadline) {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
	}
}

// Import adds evidence to a state folder that no daemon serves.
func Import(dir string, evidence []engine.Evidence) (store.Imported, error) {
	release, err := Claim(dir)
	if err != nil {
		return store.Imported{}, err
	}
	defer release()
	s, err := store.Open(dir)
	if err != nil {
		return store.Imported{}, err
	}
	imported, err := s.Import(evidence)
	return imported, errors.Join(err, s.Close())
}
