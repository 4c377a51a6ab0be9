package world

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
)

// MaxLost is the most files that a [Loss] lists.
const MaxLost = 10_000

// A Loss is the files that git could not bring back. Empty files are among them only beside others.
type Loss struct {
	Files []string `json:"files,omitempty"` // real paths, in order
	Bytes int64    `json:"bytes,omitempty"`
	More  bool     `json:"more,omitempty"` // there are too many to list, and Files holds a few
}

// A Standing is what git makes of a path that is not committed.
type Standing uint8

// The standings.
const (
	Untracked   Standing = iota
	Unversioned          // it is in no repository
	Ignored
)

// Rebuilt reports whether a file or folder that is not committed is one that a tool makes again.
// It is given the path from the root of its repository, if it has one.
type Rebuilt func(name string, standing Standing) bool

func (rebuilt Rebuilt) accepts(r *repository, name string, standing Standing) bool {
	if r == nil {
		standing = Unversioned
	} else {
		name, _ = below(r.root, name)
	}
	return rebuilt != nil && name != "" && rebuilt(name, standing)
}

// A survey gathers a Loss.
type survey struct {
	*View
	rebuilt Rebuilt
	loss    Loss
}

var errTooMany = errors.New("too many files")

// survey returns what is lost with some real paths and all below them.
func (v *View) survey(paths []string, rebuilt Rebuilt) (Loss, error) {
	s := survey{View: v, rebuilt: rebuilt}
	var repositories []*repository
	within := map[*repository][]string{}
	for _, name := range outermost(paths) {
		if _, err := os.Lstat(name); absent(err) {
			continue
		}
		r := v.repository(path.Dir(name))
		if within[r] == nil {
			repositories = append(repositories, r)
		}
		within[r] = append(within[r], name)
	}
	for _, r := range repositories {
		err := s.part(r, within[r], true)
		if errors.Is(err, errTooMany) {
			return Loss{Files: slices.Clone(s.loss.Files[:10]), Bytes: s.loss.Bytes, More: true}, nil
		} else if err != nil {
			return Loss{}, err
		}
	}
	if s.loss.Bytes == 0 {
		return Loss{}, nil
	}
	slices.Sort(s.loss.Files)
	return s.loss, nil
}

// outermost returns the paths that are within no other.
func outermost(paths []string) []string {
	slices.Sort(paths)
	all := slices.Compact(paths)
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		for dir := path.Dir(name); dir != name; name, dir = dir, path.Dir(dir) {
			if _, found := slices.BinarySearch(all, dir); found {
				return true
			}
		}
		return false
	})
}

// A part is the share of a survey that lies in one repository, or in none.
type part struct {
	*survey
	in        *repository
	committed tree
	doubtful  []string // rebuilt if git ignores them
}

// part surveys paths in a repository, whose commits count only if its history is kept.
func (s *survey) part(r *repository, paths []string, kept bool) error {
	p := part{survey: s, in: r}
	if r != nil && kept {
		p.committed = r.tree(paths)
	}
	for _, name := range paths {
		if err := p.consider(name); err != nil {
			return err
		}
	}
	// Git is asked once for each level of doubtful paths, and not once for each.
	for len(p.doubtful) > 0 {
		doubtful := p.doubtful
		p.doubtful = nil
		ignored, _ := r.ignored(doubtful) // what it does not vouch for counts
		for _, name := range doubtful {
			if ignored[name] {
				continue
			}
			if err := p.visit(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *part) consider(name string) error {
	switch {
	case p.committed[name] != "" || !p.rebuilt.accepts(p.in, name, Ignored):
		return p.visit(name)
	case !p.rebuilt.accepts(p.in, name, Untracked):
		p.doubtful = append(p.doubtful, name)
	}
	return nil
}

func (p *part) visit(name string) error {
	info, err := os.Lstat(name)
	switch {
	case absent(err):
	case err != nil:
		return err
	case info.IsDir():
		return p.enter(name)
	case info.Mode().Type()&^fs.ModeSymlink == 0 && !p.committed.holds(name, info):
		if p.loss.Files = append(p.loss.Files, name); len(p.loss.Files) > MaxLost {
			return errTooMany
		}
		p.loss.Bytes += info.Size() // of a link, the length of where it leads
	}
	return p.ctx.Err()
}

func (p *part) enter(dir string) error {
	entries, err := p.list(dir)
	if err != nil {
		return err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = path.Join(dir, entry.Name())
	}
	if at := slices.Index(names, path.Join(dir, ".git")); at >= 0 {
		// A worktree or a submodule keeps its history elsewhere, and has a file here.
		inner := p.repository(dir)
		kept := inner != nil && (!entries[at].IsDir() || inner.published())
		if kept {
			names = slices.Delete(names, at, at+1)
		}
		return p.part(inner, names, kept)
	}
	for _, name := range names {
		if err := p.consider(name); err != nil {
			return err
		}
	}
	return nil
}

// published reports whether a remote has all the history that the repository's own folder holds.
func (r *repository) published() bool {
	if _, err := os.Lstat(path.Join(r.root, ".git/modules")); err == nil {
		return false // those of its submodules are in there too
	}
	unpushed, err := r.git(r.root, "", "rev-list", "--max-count=1", "--all", "--not", "--remotes")
	return err == nil && unpushed == ""
}
