package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bdsl-lang/bdsl/internal/reach"
)

func (d *Daemon) lockFile() string { return filepath.Join(d.options.StateDir, reach.LockFile) }

// displaced reports whether the lock has been removed, alone or with its folder, so that another may be the writer.
func (d *Daemon) displaced() bool {
	current, err := os.Stat(d.lockFile())
	return d.lock != nil && (errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(d.lock, current))
}

// watchClaim ends a displaced daemon, which would otherwise go on writing to a store that nobody will read.
func (d *Daemon) watchClaim(ctx context.Context) error {
	for ; ctx.Err() == nil; pause(ctx, pollInterval) {
		if d.displaced() {
			return fmt.Errorf("stopping, since %s has been removed or replaced", d.lockFile())
		}
	}
	return nil
}

// removeOwn removes a file of the state folder, unless it may be a later daemon's.
func (d *Daemon) removeOwn(path string) {
	if !d.displaced() {
		_ = os.Remove(path)
	}
}
