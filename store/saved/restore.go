package saved

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Restored says what became of a set's files and links.
type Restored struct {
	Written     []string
	Unchanged   int
	Failed      []error // each names what it is about
	Overwritten *Set    // what was in the way, if anything was
}

// What is in the way is held in memory while it is saved. It is saved whatever the cap, which must not stop an undo.
var overwritable = policy.SaveLimits{Files: 1_000_000, Bytes: 1e9, Capacity: math.MaxInt64}

// A step puts one entry back.
type step struct {
	Entry
	inTheWay []copied // what is at its path now, and below
}

// Restore puts a set's files back where they were. It first saves whatever is in their way, and leaves
// alone what it cannot save. It restores all that it can, and may be run again.
func (s Store) Restore(ctx context.Context, set *Set) (*Restored, error) {
	entries, err := s.Entries(set)
	if err != nil {
		return nil, err
	}
	db, err := s.open(false)
	if err != nil {
		return nil, err
	}
	defer db.Close()

	p := planner{project: set.Project, folders: map[string]folderState{}}
	for _, e := range entries {
		p.plan(ctx, e)
	}
	limits := overwritable
	limits.Keep = set.Until.Sub(set.Time)
	if p.Overwritten, err = s.store(ctx, Origin{Project: set.Project, Undoing: set.Name}, p.overwritten(), limits); err != nil {
		p.Failed = append(p.Failed, fmt.Errorf("what is in the way could not be saved, and was left alone: %w", err))
		p.steps = slices.DeleteFunc(p.steps, func(s step) bool { return s.inTheWay != nil })
	}
	w := writer{db: db}
	defer w.leave()
	for _, step := range p.steps {
		if err := w.write(step); err != nil {
			p.fail(step.Path, err)
		} else if !step.Mode.IsDir() {
			p.Written = append(p.Written, step.Path)
		}
	}
	// Last and deepest first, since a folder's mode may forbid writing in it.
	for _, step := range slices.Backward(p.steps) {
		if step.Mode.IsDir() && w.enter(step.Path) == nil {
			if err := w.folder.Chmod(".", step.Mode); err != nil {
				p.fail(step.Path, err)
			}
		}
	}
	return &p.Restored, nil
}

// A folderState is what a planner found where a folder was. The zero value means that it is still there.
type folderState int

const (
	toBeMade   folderState = iota + 1 // so nothing is in it, whatever a link in its place leads to
	outOfReach                        // so nothing below it is restored
)

// A planner compares a set with the disk, and changes neither.
type planner struct {
	Restored
	project string
	folders map[string]folderState
	steps   []step
}

func (p *planner) plan(ctx context.Context, e Entry) {
	state := p.folders[filepath.Dir(e.Path)]
	if state == toBeMade {
		p.steps = append(p.steps, step{Entry: e})
	} else if state != outOfReach {
		var err error
		if state, err = p.compare(ctx, e); err != nil {
			state = outOfReach
			p.fail(e.Path, err)
		}
	}
	if e.Mode.IsDir() {
		p.folders[e.Path] = state
	}
}

// compare plans for an entry whose folder is still there.
func (p *planner) compare(ctx context.Context, e Entry) (folderState, error) {
	info, err := os.Lstat(e.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		p.steps = append(p.steps, step{Entry: e})
		return toBeMade, nil
	case err != nil:
		return 0, err
	case info.IsDir() && e.Mode.IsDir():
		if !e.Above && info.Mode() != e.Mode {
			p.steps = append(p.steps, step{Entry: e})
		}
		return 0, nil
	case e.Above && (e.Path == p.project || !within(e.Path, p.project)):
		// The user may have moved it to another disk, and far more than this set depends on the link.
		return 0, errors.New("it was a folder, and is now a link or a file; move that aside")
	}
	now := survey{SaveLimits: overwritable, found: map[string]Entry{}}
	if err := cmp.Or(now.add(ctx, e.Path), now.leftOut); err != nil {
		return 0, unsavable(err)
	}
	copies := copyAll(ctx, now.entries(), nil)
	for _, c := range copies {
		if c.err != nil {
			return 0, unsavable(c.err)
		} else if c.Path == e.Path && restorable(c.Mode) == restorable(e.Mode) && bytes.Equal(c.content, e.content) {
			p.Unchanged++
			return 0, nil
		}
	}
	p.steps = append(p.steps, step{e, copies})
	return toBeMade, nil
}

func unsavable(why error) error {
	return fmt.Errorf("what is there now could not be saved first (%w); move it aside", why)
}

// overwritten returns all that is in the way, once each.
func (p *planner) overwritten() (all []copied) {
	seen := map[string]bool{}
	for _, step := range p.steps {
		for _, c := range step.inTheWay {
			if !seen[c.Path] {
				seen[c.Path], all = true, append(all, c)
			}
		}
	}
	return all
}

func (r *Restored) fail(path string, why error) {
	r.Failed = append(r.Failed, fmt.Errorf("%s was not restored: %w", path, why))
}
