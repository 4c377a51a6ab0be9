// Package world looks at the disk and at git: what is there, and what would be lost with it.
//
// Looking changes nothing, takes no lock, and runs nothing that a repository configures. What cannot
// be known is an error, and a file that git does not vouch for is the only copy of its contents.
// Paths are absolute, with "/" between their parts.
package world

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// An Observer looks at the machine for one event, and remembers what its repositories have committed.
// Its zero value is ready, for one goroutine.
type Observer struct{ idle *View }

// A View is the machine during one look.
type View struct {
	ctx          context.Context
	repositories map[string]*repository // by folder; nil for a folder that is in none
}

// A look at a dead mount holds a thread for ever, so only this many may be under way.
const maxLooks = 256

var looks = make(chan struct{}, maxLooks)

// ErrSlow is the failure of a look that outlasted its context.
var ErrSlow = errors.New("the disk did not answer in time")

// Look returns what see finds, or [ErrSlow] once ctx is done. No system call can be interrupted,
// so see may go on unobserved, and must read nothing that its caller changes.
func Look[T any](ctx context.Context, o *Observer, see func(*View) (T, error)) (none T, _ error) {
	select {
	case looks <- struct{}{}:
	case <-ctx.Done():
		return none, ErrSlow
	}
	view := cmp.Or(o.idle, new(View))
	view.ctx, o.idle = ctx, nil
	var seen T
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if panicked := recover(); panicked != nil {
				err = fmt.Errorf("internal error: %v", panicked)
			}
			<-looks
			done <- err
		}()
		seen, err = see(view)
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil { // or git may have been stopped halfway
			o.idle = view
			return seen, err
		}
	case <-ctx.Done():
	}
	return none, ErrSlow
}
