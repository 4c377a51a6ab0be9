package compiler

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/runtime/policy"
)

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

// IsBlank reports whether a file holds nothing but spaces. A folder is loaded without such files.
func IsBlank(text []byte) bool {
	return len(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))) == 0
}

// IsSource reports whether a file of this name is part of a policy.
func IsSource(name string) bool {
	return !strings.HasPrefix(path.Base(name), ".") && (isBDSL(name) || strings.HasSuffix(name, ".counts.json") || path.Base(name) == LockFile)
}

func isBDSL(name string) bool { return strings.EqualFold(path.Ext(name), ".bdsl") }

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
