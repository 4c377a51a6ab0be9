package compiler

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Limits on a policy folder.
const (
	maxFolderBytes   = 32 << 20
	maxFolderEntries = 10_000
)

// Sources are the files of a user's policy folder. The zero value is an empty folder.
type Sources struct {
	Dir   string
	Files map[string][]byte // by slash-separated path below Dir
}

// IsSource reports whether a file of this name is part of a policy.
func IsSource(name string) bool {
	return !strings.HasPrefix(path.Base(name), ".") && (isBDSL(name) || strings.HasSuffix(name, ".counts.json"))
}

func isBDSL(name string) bool { return strings.EqualFold(path.Ext(name), ".bdsl") }

// ReadFolder reads the policy files in and below dir. It follows links, and passes over names
// that start with a dot. A folder that does not exist is empty.
func ReadFolder(dir string) (Sources, error) {
	r := folderReader{Sources: Sources{Dir: dir, Files: map[string][]byte{}}}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r.Sources, nil
	case err != nil:
		return r.Sources, err
	case !info.IsDir():
		return r.Sources, fmt.Errorf("%s is a file; a policy is a folder of .bdsl files", dir)
	}
	return r.Sources, r.read("", []fs.FileInfo{info})
}

type folderReader struct {
	Sources
	entries int
	bytes   int64
}

func (r *folderReader) read(below string, parents []fs.FileInfo) error {
	entries, err := os.ReadDir(filepath.Join(r.Dir, below))
	r.entries += len(entries)
	if r.entries > maxFolderEntries {
		return fmt.Errorf("%s holds more than %d files; is it a policy folder?", r.Dir, maxFolderEntries)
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
	case err == nil && info.IsDir():
		if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
			return nil
		}
		return r.read(name, append(parents, info))
	case !IsSource(name):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", file)
	}
	r.bytes += info.Size()
	if r.bytes > maxFolderBytes {
		return fmt.Errorf("%s takes the policy past its limit of %d MiB", file, maxFolderBytes>>20)
	}
	r.Files[name], err = os.ReadFile(file)
	return err
}

func (s Sources) names() []string { return slices.Sorted(maps.Keys(s.Files)) }

// hash identifies the text of a policy, wherever it lies and whatever its line ends.
func (c *compiler) hash() string {
	sum := sha256.New()
	_, _ = sum.Write(shippedPolicy().digest)
	for _, name := range c.user.names() {
		text := c.user.Files[name]
		if file := c.userFiles[name]; file != nil {
			text = []byte(file.Text)
		}
		_, _ = fmt.Fprintf(sum, "%q %d\n%s", name, len(text), text)
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
