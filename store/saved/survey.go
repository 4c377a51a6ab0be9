package saved

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A survey finds what is at some paths, and reads no file: what is past a limit is refused quickly.
type survey struct {
	policy.SaveLimits
	found   map[string]Entry
	files   int
	bytes   int64
	leftOut error // why the first that cannot be saved cannot
}

// add takes in a path and all that is below it. An error means that there is too much to save any.
func (s *survey) add(ctx context.Context, path string) error {
	return filepath.WalkDir(path, func(path string, d fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = d.Info()
		}
		if err == nil {
			return cmp.Or(ctx.Err(), s.take(path, info))
		}
		s.leaveOut(err)
		return nil
	})
}

func (s *survey) take(path string, info fs.FileInfo) error {
	e := Entry{Path: path, Mode: info.Mode()}
	if e.Mode.IsRegular() {
		e.Size = info.Size()
	}
	switch _, seen := s.found[path]; {
	case seen, e.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0: // FIFOs, sockets and devices hold nothing
	case e.Size > 0 && s.IsSecret != nil && s.IsSecret(path):
		s.leaveOut(policy.SecretError(path))
	case e.Size > s.Bytes:
		s.leaveOut(fmt.Errorf("%s is larger than the limit of %s", path, Size(s.Bytes)))
	default:
		s.found[path], s.bytes = e, s.bytes+e.Size
		if !e.Mode.IsDir() {
			s.files++
		}
	}
	if s.files > s.Files || len(s.found)-s.files > s.Files {
		return fmt.Errorf("there are more files than the limit of %d", s.Files)
	} else if s.bytes > s.Bytes {
		return fmt.Errorf("the files are larger than the limit of %s", Size(s.Bytes))
	}
	return nil
}

func (s *survey) leaveOut(why error) {
	if s.leftOut == nil && !missing(why) {
		s.leftOut = why
	}
}

// entries returns what was found and the folders above it, each folder before its contents.
func (s *survey) entries() []Entry {
	all := maps.Clone(s.found)
	for path := range s.found {
		for dir := filepath.Dir(path); all[dir].Path == ""; dir = filepath.Dir(dir) {
			info, err := os.Lstat(dir)
			if err != nil || !info.IsDir() {
				break
			}
			all[dir] = Entry{Path: dir, Mode: info.Mode(), Above: true}
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// A resolver remembers where folders lead.
type resolver map[string]string

// resolve follows the links in all but the last part of a path, as the system does to remove it.
// Cleaning it first would be wrong: link/.. is not the folder that holds the link.
func (known resolver) resolve(path string) (_ string, err error) {
	if !filepath.IsAbs(path) {
		return "", policy.UnresolvedError(path)
	}
	dir, name := filepath.Split(path)
	if known[dir] == "" {
		known[dir], err = filepath.EvalSymlinks(dir)
	}
	return filepath.Join(known[dir], name), err
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	below, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(below)
}
