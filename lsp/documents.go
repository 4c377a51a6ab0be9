package lsp

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// settle lets a burst of keystrokes share one compilation.
const settle = 2 * time.Millisecond

// A document is a file that is open in the editor.
type document struct {
	uri     uri.URI
	version int32
	text    []byte
	saved   bool // unchanged since it was opened or saved

	role   role
	folder string // for a document on its own, its URI
	name   string // below folder
}

type role int

const (
	inFolder role = iota
	alone         // a policy file that no folder would load, such as an untitled one
	script
	shippedCopy
)

// fileName is what the compiler calls d.
func (d *document) fileName() string {
	if d.role == shippedCopy {
		return compiler.ShippedPrefix + d.name
	}
	return filepath.Join(d.folder, d.name)
}

func (s *server) DidOpen(_ context.Context, p *protocol.DidOpenTextDocumentParams) error {
	d := &document{uri: p.TextDocument.URI, version: p.TextDocument.Version, text: []byte(p.TextDocument.Text), saved: true}
	s.documents[d.uri] = d
	s.place(d)
	return s.diskChanged()
}

func (s *server) DidChange(_ context.Context, p *protocol.DidChangeTextDocumentParams) error {
	d := s.documents[p.TextDocument.URI]
	for _, change := range p.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok && d != nil {
			d.text, d.version, d.saved = []byte(whole.Text), p.TextDocument.Version, false
			delete(s.views, d.folder)
			s.publisher.Reset(settle)
		}
	}
	return nil
}

func (s *server) DidSave(_ context.Context, p *protocol.DidSaveTextDocumentParams) error {
	if d := s.documents[p.TextDocument.URI]; d != nil {
		d.saved = true
		s.place(d)
	}
	return s.diskChanged()
}

func (s *server) DidClose(_ context.Context, p *protocol.DidCloseTextDocumentParams) error {
	delete(s.documents, p.TextDocument.URI)
	return s.diskChanged()
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	return s.diskChanged()
}

func (s *server) diskChanged() error {
	clear(s.views)
	s.publisher.Reset(settle)
	return nil
}

// place decides what a document is compiled with.
func (s *server) place(d *document) {
	path := d.uri.FsPath()
	d.role, d.folder, d.name = alone, string(d.uri), "buffer.bdsl"
	layer := s.layerFolder(path)
	isSource := d.uri.IsFile() && compiler.IsSource(filepath.Base(path))
	copied, isCopy := strings.CutPrefix(path, shippedCopies()+string(filepath.Separator))
	switch {
	case isSource && isCopy:
		d.role = shippedCopy
		_, d.name, _ = strings.Cut(filepath.ToSlash(copied), "/") // below the folder that is named for its text
	case (!isSource || layer == "") && isScript(d.text):
		d.role = script
	case isSource:
		d.role, d.folder = inFolder, cmp.Or(layer, folderOf(path))
		below, _ := filepath.Rel(d.folder, path)
		d.name = filepath.ToSlash(below)
	}
}

// layerFolder returns the user's, the managed or a project's folder if a file is in one, and otherwise "".
func (s *server) layerFolder(path string) string {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if dir == s.PolicyDir || s.layers.LayerOf(dir) != policy.User {
			return dir
		}
	}
	return ""
}

// folderOf climbs from a file for as long as each folder above holds policy files of its own.
func folderOf(path string) string {
	dir := filepath.Dir(path)
	if above := filepath.Dir(dir); filepath.Base(above) == "profiles" {
		dir = filepath.Dir(above)
	}
	for dir != filepath.Dir(dir) {
		entries, _ := os.ReadDir(filepath.Dir(dir))
		if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !e.IsDir() && compiler.IsSource(e.Name()) }) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// isScript reports whether a text ends in an expression, and has none of a policy's own forms.
func isScript(text []byte) bool {
	file, _ := lang.Parse("", text)
	known, endsInExpression := map[string]bool{}, false
	for _, n := range file.Forms {
		switch head := n.Head(); {
		case head == "define" && len(n.Items) > 1:
			known[n.Items[1].Text], endsInExpression = true, false
		case compiler.FormAmong(compiler.Forms(), head) != nil:
			return false
		case head == "do", head == "effector":
			endsInExpression = false
		default:
			endsInExpression = known[head] || known[n.Text] || libraryWords()[head].label != ""
		}
	}
	return endsInExpression
}

func (s *server) Formatting(_ context.Context, p *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	d := s.documents[p.TextDocument.URI]
	if d == nil {
		return nil, nil
	}
	formatted, _ := lang.Format(d.name, d.text)
	if bytes.Equal(formatted, d.text) {
		return nil, nil
	}
	file, _ := lang.Parse(d.name, d.text)
	return []protocol.TextEdit{{Range: rangeOf(lang.Span{File: file, End: len(file.Text)}), NewText: string(formatted)}}, nil
}

func isShipped(file *lang.File) bool { return strings.HasPrefix(file.Name, compiler.ShippedPrefix) }
