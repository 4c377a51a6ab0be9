package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A folderKind says how a policy folder is read.
type folderKind struct {
	maxBytes     int64
	maxEntries   int
	followsLinks bool
}

// Concerns reports whether [ReadFolder] reads a file of this name.
func Concerns(name string) bool { return IsSource(name) || MeantName(name) != "" }

// ReadFolder reads the policy files in and below dir, and those that were probably meant to be. It follows links,
// and passes over names that start with a dot. A folder that does not exist is empty, but a link that leads nowhere is an error.
func ReadFolder(dir string) (Sources, error) {
	return folderKind{maxBytes: 32 << 20, maxEntries: 10_000, followsLinks: true}.read(dir)
}

// ReadProject is [ReadFolder] for a folder that a stranger may have written. It has lower limits, and refuses
// links, by which a diagnostic could be made to quote any file. With an error it returns what it could read.
func ReadProject(dir string) (Sources, error) {
	return folderKind{maxBytes: 1 << 20, maxEntries: 1000}.read(dir)
}

func (kind folderKind) read(dir string) (Sources, error) {
	r := folderReader{folderKind: kind, Sources: Sources{Dir: dir, Files: map[string][]byte{}}}
	info, err := os.Stat(dir)
	switch {
	case r.refuses(dir):
		return r.Sources, r.refused
	case errors.Is(err, fs.ErrNotExist):
		return r.Sources, brokenLink(dir)
	case err != nil:
		return r.Sources, err
	case !info.IsDir():
		return r.Sources, fmt.Errorf("%s is a file; a policy is a folder of .bdsl files", dir)
	}
	err = r.read("", []fs.FileInfo{info})
	return r.Sources, cmp.Or(err, r.refused)
}

// refuses reports whether a path is a link that may not be followed, and if so notes that.
func (r *folderReader) refuses(path string) bool {
	if r.followsLinks {
		return false
	}
	_, err := os.Readlink(path)
	if err == nil && r.refused == nil {
		r.refused = fmt.Errorf("%s is a link, and a project's policy may hold none", path)
	}
	return err == nil
}

// brokenLink returns an error if a missing path is missing because of a link on the way to it.
func brokenLink(name string) error {
	for ; name != filepath.Dir(name); name = filepath.Dir(name) {
		if _, err := os.Stat(name); err == nil {
			break
		} else if target, err := os.Readlink(name); err == nil {
			return fmt.Errorf("%s is a link to %s: %w", name, target, fs.ErrNotExist)
		}
	}
	return nil
}

type folderReader struct {
	Sources
	folderKind
	refused error
	entries int
	bytes   int64
}

func (r *folderReader) read(below string, parents []fs.FileInfo) error {
	entries, err := os.ReadDir(filepath.Join(r.Dir, below))
	r.entries += len(entries)
	if r.entries > r.maxEntries {
		return fmt.Errorf("%s holds more than %d files; is it a policy folder?", r.Dir, r.maxEntries)
	}
	for _, entry := range entries {
		if err == nil && !strings.HasPrefix(entry.Name(), ".") {
			err = r.visit(path.Join(below, entry.Name()), parents)
		}
	}
	return err
}

func (r *folderReader) visit(name string, parents []fs.FileInfo) error {
	file := filepath.Join(r.Dir, name)
	info, err := os.Stat(file)
	switch {
	case (Concerns(name) || err == nil && info.IsDir()) && r.refuses(file):
		return nil
	case err == nil && info.IsDir():
		if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
			return nil
		}
		return r.read(name, append(parents, info))
	case err != nil && (path.Ext(name) == "" || path.Ext(name) == ".d"): // it may have led to a folder
		return brokenLink(file)
	case !Concerns(name):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", file)
	}
	r.bytes += info.Size()
	if r.bytes > r.maxBytes {
		return fmt.Errorf("%s takes the policy past its limit of %d MiB", file, r.maxBytes>>20)
	}
	r.Files[name], err = os.ReadFile(file)
	return err
}
