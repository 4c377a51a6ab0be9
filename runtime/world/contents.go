package world

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxSent is how many files are listed for one upload.
const maxSent = 2000

// IsText reports whether a path leads to something other than a folder or a compiled program.
// As for a shell, a file is binary if its first line has a NUL: an archive may follow a script.
func (v *View) IsText(name string) (bool, error) {
	if kind, err := v.Kind(name); kind != "file" {
		return kind == "other", err
	}
	file, size, err := open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, min(size, 80)))
	first, _, _ := bytes.Cut(head, []byte("\n"))
	return bytes.IndexByte(first, 0) < 0 && !bytes.HasPrefix(head, []byte("\x7fELF")), err
}

// Folders returns the names of the folders in one.
func (v *View) Folders(dir string) (names []string, _ error) {
	if kind, err := v.Kind(dir); kind != "folder" {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Contents returns what sending a path or a glob would carry: each file at or below it, whole.
// Past the limits, the path itself is listed as unread.
func (v *View) Contents(pattern string) (all []Change, _ error) {
	names, err := v.expand(pattern, func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	room := maxCarried
	for _, name := range names {
		if kind, _ := v.Kind(name); kind == "" {
			continue
		} else if kind == "folder" {
			name += "/" // or a link to one would not be entered
		}
		err := filepath.WalkDir(name, func(file string, entry fs.DirEntry, err error) error {
			switch {
			case len(all) >= maxSent || room <= 0:
				all = append(all, Change{Path: pattern, Unread: true})
				return fs.SkipAll
			case err == nil && entry.IsDir() && entry.Name() == ".git":
				return fs.SkipDir
			case err != nil || entry.Type().IsRegular() || file == name && !entry.IsDir():
				text, err := v.Text(file)
				all, room = append(all, Change{filepath.ToSlash(file), text, err != nil}), room-len(text)
			}
			return v.ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
