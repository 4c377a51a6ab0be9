package world

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// MaxText is the size of the largest file whose text is read, in bytes.
const MaxText = 1 << 20

const maxLinks = 40

// absent reports whether err says that there is no such file, as opposed to one that cannot be seen.
func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// Kind returns what a path leads to: "file", "folder", "other", or "" for nothing.
func (v *View) Kind(name string) (string, error) {
	info, err := os.Stat(name)
	switch {
	case absent(err):
		return "", nil
	case err != nil:
		return "", err
	case info.Mode().IsRegular():
		return "file", nil
	case info.IsDir():
		return "folder", nil
	}
	return "other", nil
}

// Leads returns the path with every link in it followed, even one that leads to nothing yet.
func (v *View) Leads(name string) (string, error) {
	rest := ""
	for links := 0; links < maxLinks; {
		found, err := filepath.EvalSymlinks(name)
		if err == nil {
			return path.Join(filepath.ToSlash(found), rest), nil
		}
		dir, last := path.Split(strings.TrimRight(name, "/"))
		if !absent(err) || dir == "" {
			return "", err
		}
		if target, err := os.Readlink(dir + last); err != nil {
			name, rest = dir, path.Join(last, rest)
		} else if links++; filepath.IsAbs(target) {
			name = filepath.ToSlash(target)
		} else {
			name = dir + filepath.ToSlash(target)
		}
	}
	return "", fmt.Errorf("%s: too many links", name)
}

// entry returns the real path of the entry that name stands for. A link at its end is that entry,
// unless a slash or a dot comes after it.
func (v *View) entry(name string) (string, error) {
	dir, last := path.Split(name)
	if last == "" || last == "." || last == ".." {
		return v.Leads(name)
	}
	dir, err := v.Leads(dir)
	return path.Join(dir, last), err
}

// Text returns the contents of a regular file of at most [MaxText] bytes.
func (v *View) Text(name string) (string, error) {
	file, size, err := open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if size > MaxText {
		return "", fmt.Errorf("%s is over the limit of %d KiB", name, MaxText>>10)
	}
	// Its stated size bounds the read, since some files of /proc state none and never end.
	text, err := io.ReadAll(io.LimitReader(file, size))
	return string(text), err
}

// open opens a regular file and nothing else: opening a FIFO waits, and opening a device may act.
func open(name string) (_ *os.File, size int64, _ error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", name)
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info.Size(), err
}

// below returns the path of file from dir, which is "" for dir itself.
func below(dir, file string) (rest string, ok bool) {
	if file == dir {
		return "", true
	}
	return strings.CutPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}

// Links returns, for those of some paths that go through a link, where they lead. A link on the way to one of
// the given folders does not count, and what is in such a folder keeps that spelling.
func (v *View) Links(paths, folders []string) map[string]string {
	var links map[string]string
	for _, name := range paths {
		found, err := v.Leads(name)
		if err != nil || found == name || !filepath.IsAbs(name) {
			continue // a call cannot follow it either
		}
		for _, folder := range folders {
			if actual, err := v.Leads(folder); err == nil && filepath.IsAbs(folder) {
				if rest, ok := below(actual, found); ok {
					found = path.Join(folder, rest)
					break
				}
			}
		}
		if found != name {
			if links == nil {
				links = map[string]string{}
			}
			links[name] = found
		}
	}
	return links
}
