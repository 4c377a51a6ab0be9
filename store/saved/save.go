package saved

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

var errSlow = errors.New("saving took too long")

// SaveBefore is [Store.Save] for an engine.
func (s Store) SaveBefore(ctx context.Context, call *wire.Event, paths []string, limits policy.SaveLimits) (*wire.Saved, error) {
	project := cmp.Or(call.Root, call.Cwd, filepath.Dir(paths[0]))
	set, err := s.Save(ctx, Origin{Project: project, Session: call.Session, Call: call.ID}, paths, limits)
	if set == nil {
		return nil, err
	}
	return &wire.Saved{Name: set.Name, Files: set.Files, Bytes: set.Bytes}, err
}

// Save stores what is at the given paths, a folder with all that it holds, and returns once that is durable.
// A path with nothing at it is passed over, and the set is nil if nothing was saved.
//
// An error means that something was not saved. The rest may have been, so there can be a set as well.
func (s Store) Save(ctx context.Context, from Origin, paths []string, limits policy.SaveLimits) (*Set, error) {
	type outcome struct {
		set *Set
		err error
	}
	// Nothing can interrupt a read from a dead mount, so it is left behind.
	done := make(chan outcome, 1)
	go func() {
		set, err := s.save(ctx, from, paths, limits)
		done <- outcome{set, err}
	}()
	select {
	case o := <-done:
		if o.err == nil || ctx.Err() == nil {
			return o.set, o.err
		}
	case <-ctx.Done():
	}
	return nil, errSlow
}

func (s Store) save(ctx context.Context, from Origin, paths []string, limits policy.SaveLimits) (*Set, error) {
	found, folders := survey{SaveLimits: limits, found: map[string]Entry{}}, resolver{}
	state := physical(string(s))
	for _, path := range paths {
		if path, err := folders.resolve(path); err != nil {
			found.leaveOut(err)
		} else if within(state, path) || within(path, state) {
			found.leaveOut(fmt.Errorf("%s would take the saved files with it", path))
		} else if err := found.add(ctx, path); err != nil {
			return nil, err
		}
	}
	copies := slices.DeleteFunc(copyAll(ctx, found.entries(), limits.HoldsSecret), func(c copied) bool {
		found.leaveOut(c.err)
		return c.err != nil
	})
	if err := ctx.Err(); err != nil {
		return nil, err // it has been left behind, and must not touch a folder that may be gone
	}
	// In a commit of its own, so that the room is free on a full disk too.
	if err := s.Expire(ctx, time.Now()); err != nil {
		return nil, err
	}
	from.Project = projectOf(from.Project)
	set, err := s.store(ctx, from, copies, limits)
	return set, cmp.Or(err, found.leftOut)
}

// store makes a set of the copies, unless they are only folders.
func (s Store) store(ctx context.Context, from Origin, copies []copied, limits policy.SaveLimits) (*Set, error) {
	now := time.Now()
	set := &Set{Origin: from, Time: now, Until: now.Add(limits.Keep)}
	for _, c := range copies {
		if !c.Mode.IsDir() {
			set.Files, set.Bytes = set.Files+1, set.Bytes+c.Size
		}
	}
	if set.Files == 0 {
		return nil, nil
	}
	db, err := s.open(true)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if err := transact(ctx, db, func(tx *sql.Tx) error { return insert(tx, set, copies, limits.Capacity) }); err != nil {
		return nil, err
	}
	return set, nil
}

// physical returns a folder's absolute path, through no link if it exists.
func physical(dir string) string {
	dir, _ = filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

// A Size is a number of bytes, for people to read.
type Size int64

func (s Size) String() string {
	size, units := float64(s), []string{"B", "kB", "MB", "GB", "TB"}
	for size >= 999.5 && len(units) > 1 {
		size, units = size/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", size, units[0])
}
