package load

import (
	"os"
	"path/filepath"
	"time"

	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A place is what was found above a working directory.
type place struct {
	folder       string // "" if there is none
	inRepository bool
	seen         time.Time
}

// FolderAt returns the project folder that governs work in dir, or "".
func (s *Stack) FolderAt(dir string) string { return s.placeOf(dir, time.Now()).folder }

func (s *Stack) placeOf(dir string, now time.Time) place {
	if !filepath.IsAbs(dir) {
		return place{}
	}
	ps := &s.projects
	ps.mu.Lock()
	found, known := ps.places[dir]
	ps.mu.Unlock()
	if known && now.Sub(found.seen) < freshFor {
		return found
	}
	root, inRepository := RepositoryOf(dir)
	if !inRepository { // a link may lead into one
		if target, err := filepath.EvalSymlinks(dir); err == nil && target != dir {
			root, inRepository = RepositoryOf(target)
		}
	}
	found = place{filepath.Join(root, ProjectFolder), inRepository, now}
	if info, err := os.Lstat(found.folder); err != nil || info.Mode().IsRegular() || s.LayerOf(found.folder) != policy.Project {
		found.folder = ""
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.places == nil || len(ps.places) >= maxPlaces {
		ps.places = map[string]place{}
	}
	ps.places[dir] = found
	return found
}

// maxPath is the longest that a folder's path can be, and bounds the climb.
const maxPath = 4096

// RepositoryOf returns the root of the repository that dir is in, or else dir.
func RepositoryOf(dir string) (root string, found bool) {
	for root = filepath.Clean(dir); len(root) <= maxPath; root = filepath.Dir(root) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return root, true
		} else if root == filepath.Dir(root) {
			break
		}
	}
	return dir, false
}

// LayerOf returns the layer that a folder is, or would be.
func (s *Stack) LayerOf(dir string) policy.Layer {
	absolute, _ := filepath.Abs(dir)
	switch {
	case SameFolder(dir, s.Managed.Dir):
		return policy.Managed
	case filepath.Base(absolute) == ProjectFolder && !SameFolder(dir, s.User.Dir):
		return policy.Project
	}
	return policy.User
}

// SameFolder reports whether two paths lead to one folder.
func SameFolder(a, b string) bool {
	return filepath.Clean(a) == filepath.Clean(b) || dirs.Same(a, b)
}
