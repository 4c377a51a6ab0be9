package lsp

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A view is one compilation of a folder as the editor sees it.
type view struct {
	*compiler.Analysis
	sources  compiler.Sources
	open     []*document
	problems lang.Diagnostics
	mentions map[*lang.File][]compiler.Reference
	byName   map[qualifiedName]*compiler.Definition
}

type qualifiedName struct{ space, name string }

func (s *server) viewOf(d *document) *view {
	if v := s.views[d.folder]; v != nil {
		return v
	}
	v := &view{
		sources:  compiler.Sources{Dir: d.folder, Files: map[string][]byte{}},
		mentions: map[*lang.File][]compiler.Reference{}, byName: map[qualifiedName]*compiler.Definition{},
	}
	if d.role == inFolder {
		var err error
		if v.sources, err = s.layers.Sources(d.folder, s.layers.LayerOf(d.folder)); err != nil {
			v.problems = lang.Diagnostics{lang.Errorf(lang.Span{}, "folder", "not every file is checked: %v", err)}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.documents)) {
		if open := s.documents[key]; open.folder == d.folder {
			v.open = append(v.open, open)
			if open.role != shippedCopy {
				v.sources.Files[open.name] = open.text
			}
		}
	}
	v.Analysis = s.layers.Examine(v.sources)
	for _, definition := range v.Definitions {
		v.byName[qualifiedName{definition.Space, definition.Name}] = definition
	}
	v.problems = append(v.problems, v.check(d)...)
	s.views[d.folder] = v
	return v
}

func (v *view) check(d *document) lang.Diagnostics {
	if d.role == script {
		_, err := compiler.RunScript(d.fileName(), d.text, compiler.ScriptOptions{})
		problems, _ := err.(lang.Diagnostics) //nolint:errorlint // RunScript returns them unwrapped
		return problems
	}
	// Tests cost more than a keystroke may, so they run when the daemon would run them.
	if v.Diagnostics.Failed() || slices.ContainsFunc(v.open, func(d *document) bool { return !d.saved }) {
		return v.Diagnostics
	}
	return slices.Concat(v.Diagnostics, engine.CheckRules(v.Policy), engine.RunTests(v.Policy))
}

// analyzeWith compiles the view's folder with some files changed.
func (s *server) analyzeWith(v *view, changed map[string][]byte) *compiler.Analysis {
	sources := v.sources
	sources.Files = maps.Clone(sources.Files)
	maps.Copy(sources.Files, changed)
	return s.layers.Examine(sources)
}

func fileOf(a *compiler.Analysis, d *document) *lang.File {
	name := d.fileName()
	if i := slices.IndexFunc(a.Files, func(f *lang.File) bool { return f.Name == name }); i >= 0 {
		return a.Files[i]
	}
	return &lang.File{Name: name}
}

func (v *view) mentionsIn(file *lang.File) []compiler.Reference {
	if _, done := v.mentions[file]; !done {
		v.mentions[file] = v.Mentions(file)
	}
	return v.mentions[file]
}

// uriOf keeps the client's own spelling of an open file's URI.
func (v *view) uriOf(file *lang.File) uri.URI {
	if i := slices.IndexFunc(v.open, func(d *document) bool { return d.fileName() == file.Name }); i >= 0 {
		return v.open[i].uri
	}
	if isShipped(file) {
		return uri.File(copyShipped(file))
	}
	return uri.File(file.Name)
}

func (v *view) locationOf(at lang.Span) protocol.Location {
	return protocol.Location{URI: v.uriOf(at.File), Range: rangeOf(at)}
}

// shippedCopies holds the shipped files that editors have been sent to, which are otherwise only in the binary.
func shippedCopies() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return filepath.Join(cache, "bdsl", "shipped")
}

// copyShipped returns the path of a read-only copy. If none can be made, the editor says that it is missing.
func copyShipped(file *lang.File) string {
	path := filepath.Join(shippedCopies(), fmt.Sprintf("%016x", xxhash.Sum64String(file.Text)), strings.TrimPrefix(file.Name, compiler.ShippedPrefix))
	if _, err := os.Stat(path); err != nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = atomicfile.Write(path, []byte(file.Text), 0o444)
	}
	return path
}

// sourceName returns a user's file's name below the folder.
func (v *view) sourceName(file *lang.File) string {
	below, _ := filepath.Rel(v.sources.Dir, file.Name)
	return filepath.ToSlash(below)
}
