package compiler

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/jsonfile"
)

// A folder's packs are copied into PacksFolder, each under its name, and listed in its LockFile.
const (
	PacksFolder = "packs"
	LockFile    = "packs.lock"
)

// A Lock is a folder's packs by name.
type Lock map[string]Pin

// A Pin says where a pack came from, and what it must hold.
type Pin struct {
	URL     string `json:"url,omitempty"` // "" for a shipped pack
	Ref     string `json:"ref,omitempty"`
	Path    string `json:"path,omitempty"` // within the repository
	Commit  string `json:"commit,omitempty"`
	Content string `json:"sha256"`
}

func (p Pin) String() string {
	if p.URL == "" {
		return fmt.Sprintf("shipped, content %.12s", p.Content)
	}
	return fmt.Sprintf("%s at %.12s", strings.Join(strings.Fields(p.URL+" "+p.Path+" "+p.Ref), " "), p.Commit)
}

// CheckPackName refuses a name that is not a plain folder's on every system.
func CheckPackName(name string) error {
	if name == "" || len(name) > 64 || name[0] == '-' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return fmt.Errorf("%q is no name for a pack, which takes up to 64 small letters, digits, - and _", name)
	}
	return nil
}

// Lock returns the folder's packs.
func (s Sources) Lock() (Lock, error) {
	text, found := s.Files[LockFile]
	if !found {
		return Lock{}, nil
	}
	var lock Lock
	err := jsonfile.Decode(bytes.TrimPrefix(text, []byte("\ufeff")), &lock)
	if err == nil && lock == nil {
		err = errors.New("it holds only null")
	}
	for _, name := range lock.Names() {
		err = cmp.Or(err, CheckPackName(name))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); restore it from git or a backup, or move it and %s/ away and add the packs again",
			filepath.Join(s.Dir, LockFile), err, PacksFolder)
	}
	return lock, nil
}

// Names returns the packs' names in order.
func (l Lock) Names() []string { return slices.Sorted(maps.Keys(l)) }

// PackOf returns the pack that a file of the folder belongs to, or "".
func (l Lock) PackOf(file string) string {
	below, inPacks := strings.CutPrefix(file, PacksFolder+"/")
	name, _, _ := strings.Cut(below, "/")
	if _, locked := l[name]; inPacks && locked {
		return name
	}
	return ""
}

// PackPrefix starts the names of a pack's files in its folder.
func PackPrefix(name string) string { return PacksFolder + "/" + name + "/" }

// PackFiles returns a pack's files, by their names within it.
func (s Sources) PackFiles(name string) map[string][]byte {
	files := map[string][]byte{}
	for file, text := range s.Files {
		if below, ok := strings.CutPrefix(file, PackPrefix(name)); ok && IsSource(file) {
			files[below] = text
		}
	}
	return files
}

// ContentHash identifies a pack's files whatever their line ends, which a checkout may change.
func ContentHash(files map[string][]byte) string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text := bytes.ReplaceAll(files[name], []byte("\r\n"), []byte("\n"))
		_, _ = fmt.Fprintf(sum, "%q %d\n%s", name, len(text), text)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
