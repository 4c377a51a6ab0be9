package lsp

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/bdsl-lang/bdsl/lang"
)

// An editor is a client of a real server, with a folder of its own.
type editor struct {
	protocol.Server
	t         testing.TB
	ctx       context.Context
	dir       string
	texts     map[uri.URI]string
	version   int32
	published chan *protocol.PublishDiagnosticsParams
	done      chan error
}

func newEditor(t testing.TB, files map[string]string) *editor {
	e := connect(t, files)
	_, err := e.Initialize(e.ctx, &protocol.InitializeParams{})
	require.NoError(t, err)
	return e
}

// connect returns an editor that has said nothing yet.
func connect(t testing.TB, files map[string]string) *editor {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	e := &editor{
		t: t, ctx: t.Context(), dir: t.TempDir(), texts: map[uri.URI]string{},
		published: make(chan *protocol.PublishDiagnosticsParams, 100_000), done: make(chan error, 1),
	}
	for name, text := range files {
		path := filepath.Join(e.dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		e.texts[e.uri(name)] = text
	}
	near, far := net.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() { e.done <- Serve(e.ctx, far, Options{PolicyDir: filepath.Join(e.dir, "configured")}) })
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(near), jsonrpc2.WithCodec(codec{}))
	conn.Go(e.ctx, func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		var params protocol.PublishDiagnosticsParams
		err := protocol.Unmarshal(request.Params(), &params)
		e.published <- &params
		return nil, err
	})
	t.Cleanup(func() {
		_ = conn.Close()
		serving.Wait() // it may be writing copies of shipped files
	})
	e.Server = protocol.ServerDispatcher(conn)
	return e
}

func (e *editor) uri(name string) uri.URI {
	if strings.Contains(name, ":/") || strings.HasPrefix(name, "untitled:") {
		return uri.URI(name)
	}
	return uri.File(filepath.Join(e.dir, name))
}

// open opens or replaces a document, and returns the place of the ‸ in text.
func (e *editor) open(name, text string) protocol.TextDocumentPositionParams {
	at := e.remember(name, text)
	require.NoError(e.t, e.DidOpen(e.ctx, &protocol.DidOpenTextDocumentParams{
		TextDocument: protocol.TextDocumentItem{URI: at.TextDocument.URI, Version: e.version, Text: e.texts[at.TextDocument.URI]},
	}))
	return at
}

func (e *editor) change(name, text string) protocol.TextDocumentPositionParams {
	at := e.remember(name, text)
	require.NoError(e.t, e.DidChange(e.ctx, &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: at.TextDocument, Version: e.version},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: e.texts[at.TextDocument.URI]}},
	}))
	return at
}

func (e *editor) remember(name, text string) protocol.TextDocumentPositionParams {
	before, after, _ := strings.Cut(text, "‸")
	e.version++
	e.texts[e.uri(name)] = before + after
	return protocol.TextDocumentPositionParams{
		TextDocument: protocol.TextDocumentIdentifier{URI: e.uri(name)},
		Position:     positionOf(&lang.File{Text: before}, len(before)),
	}
}

// diagnostics waits for a file's next diagnostics, which for an open file are those of the latest edit.
func (e *editor) diagnostics(name string) (found []string) {
	for timeout := time.After(time.Minute); ; {
		select {
		case p := <-e.published:
			if version, open := p.Version.Get(); p.URI == e.uri(name) && (!open || version == e.version) {
				for _, d := range p.Diagnostics {
					found = append(found, fmt.Sprintf("%d:%d-%d %s", d.Range.Start.Line, d.Range.Start.Character, d.Range.End.Character, d.Code))
				}
				return found
			}
		case <-timeout:
			e.t.Fatal("no diagnostics for", name)
		}
	}
}

func (e *editor) edited(file uri.URI, edits []protocol.TextEdit) string {
	text := e.texts[file]
	original := &lang.File{Text: text}
	for _, edit := range slices.Backward(edits) {
		text = text[:offsetOf(original, edit.Range.Start)] + edit.NewText + text[offsetOf(original, edit.Range.End):]
	}
	return text
}

// lineAt reads from disk the line that a location points at, with ‸ at its start.
func (e *editor) lineAt(at protocol.Location) string {
	text, ok := e.texts[at.URI]
	if !ok {
		onDisk, err := os.ReadFile(at.URI.FsPath())
		require.NoError(e.t, err)
		text = string(onDisk)
	}
	offset := offsetOf(&lang.File{Text: text}, at.Range.Start)
	return strings.Split(text[:offset]+"‸"+text[offset:], "\n")[at.Range.Start.Line]
}
