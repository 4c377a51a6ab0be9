package compiler

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A folderKind says how a policy folder is read.
type folderKind struct {
	maxBytes     int64
	maxEntries   int
	followsLinks bool
}

// Sources are the files of a policy folder, and of those that it is laid over. The zero value is a user's empty folder.
type Sources struct {
	Dir   string
	Files map[string][]byte // by slash-separated path below Dir
	Layer policy.Layer
	Below *Sources // nil if only the shipped policy is

	// Untrusted says that the folder can only add asks and blocks.
	Untrusted bool
	// Lenient lets this folder take a name, or use a private one, without saying so.
	// It is for files that were in force until an earlier layer changed.
	Lenient bool
}

// lenient reports whether the folder of a layer is.
func (s *Sources) lenient(layer policy.Layer) bool {
	return s != nil && (s.Layer == layer && s.Lenient || s.Below.lenient(layer))
}

// stack returns the folders that are compiled together, earliest first. An untrusted one is compiled only on top.
func (s Sources) stack() []Sources {
	layers := []Sources{s}
	for below := s.Below; below != nil; below = below.Below {
		if !below.Untrusted {
			layers = slices.Insert(layers, 0, *below)
		}
	}
	return layers
}

// SameFiles reports whether two folders hold the same.
func SameFiles(a, b map[string][]byte) bool { return maps.EqualFunc(a, b, bytes.Equal) }

// IsSource reports whether a file of this name is part of a policy.
func IsSource(name string) bool {
	return !strings.HasPrefix(path.Base(name), ".") && (isBDSL(name) || strings.HasSuffix(name, ".counts.json") || path.Base(name) == LockFile)
}

func isBDSL(name string) bool { return strings.EqualFold(path.Ext(name), ".bdsl") }

// misnamed matches a slip in an extension, and what editors and downloads add to one. Backups are meant not to be read.
var misnamed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(.+?\.)(?:(bsdl|bdls|dbsl|bdsll|bds|bdl)|(bdsl|json)(?:\.(?:txt|text|rtf|lisp|scm|json)|\.| +| \(\d+\)| copy))$`)
})

// The adapters' settings lie beside the policy, and are lost to a slip in the same way.
const settingsFile = "hosts.json"

var misnamedSettings = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^hosts?\.(?:json[c5]?|jsn|josn|ya?ml|toml)$`) })

// NotLoaded is the code of the warning about a file that has a [MeantName].
const NotLoaded = "not-loaded"

// MeantName returns the name that a file which is not read was probably meant to have, or "".
func MeantName(name string) string {
	if base := path.Base(name); base != settingsFile && misnamedSettings().MatchString(base) {
		return settingsFile
	}
	parts := misnamed().FindStringSubmatch(path.Base(name))
	if parts == nil || IsSource(name) {
		return ""
	}
	meant := parts[1] + cmp.Or(strings.ToLower(parts[3]), "bdsl")
	if IsSource(meant) || meant == settingsFile {
		return meant
	}
	return ""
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

func (s Sources) names() []string { return slices.Sorted(maps.Keys(s.Files)) }

// hash identifies the text of a policy, wherever it lies and whatever its line ends.
func (c *compiler) hash() string {
	sum := sha256.New()
	_, _ = sum.Write(shippedPolicy().digest)
	for s := &c.sources; s != nil; s = s.Below {
		if s.Layer != policy.User && len(s.Files) > 0 {
			_, _ = fmt.Fprintln(sum, s.Layer, s.Untrusted, len(s.Files))
		}
		for _, name := range s.names() {
			text := s.Files[name]
			if file := c.parsed[filepath.Join(s.Dir, name)]; file != nil {
				text = []byte(file.Text)
			}
			_, _ = fmt.Fprintf(sum, "%q %d\n%s", name, len(text), text)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
