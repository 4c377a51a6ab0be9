// Package lsp is BDSL's language server. It has no analysis of its own: each answer
// comes from compiling the document's policy folder, with unsaved text in place of
// the files, and reading the compiler's diagnostics and index.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"runtime/debug"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/bdsl-lang/bdsl/compiler/load"
)

// Options configure a server.
type Options struct {
	PolicyDir string // the user's policy folder; every file below it belongs to it
	StateDir  string // says which projects are trusted
	Version   string
}

type server struct {
	protocol.UnimplementedServer
	Options
	client protocol.Client
	exited chan bool // whether shutdown came first

	mu        sync.Mutex // held for each message, and while publishing
	documents map[uri.URI]*document
	views     map[string]*view // by folder; dropped when they are out of date
	layers    *load.Stack
	flagged   map[uri.URI]bool // the files that the client shows diagnostics for
	publisher *time.Timer

	initialized, shutdown bool
}

// Serve answers one client until it exits or hangs up.
func Serve(ctx context.Context, stream io.ReadWriteCloser, options Options) error {
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{}))
	s := &server{
		Options: options, client: protocol.ClientDispatcher(conn), exited: make(chan bool, 1),
		documents: map[uri.URI]*document{}, views: map[string]*view{}, layers: load.New(options.PolicyDir, options.StateDir),
	}
	s.publisher = time.AfterFunc(time.Hour, func() { _ = s.exclusively(func() error { return s.publish(ctx) }) })
	defer s.exclusively(func() error { return s.Shutdown(ctx) }) //nolint:errcheck // it only waits for the work in hand

	// Not protocol.NewServer, which handles messages concurrently: a request must see the edits before it.
	dispatch := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	conn.Go(ctx, func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		err = s.exclusively(func() error {
			if err = s.admit(request.Method()); err == nil {
				result, err = dispatch(ctx, request)
			}
			return err
		})
		if !request.IsCall() {
			return nil, nil // an error from a notification would end the connection
		}
		return result, err
	})
	select {
	case orderly := <-s.exited:
		if !orderly {
			return errors.New("the client sent exit before shutdown")
		}
		return nil
	case <-conn.Done():
		return conn.Err()
	}
}

// admit refuses a message that comes at the wrong point of the server's life.
func (s *server) admit(method string) error {
	switch {
	case method == protocol.MethodExit:
	case s.shutdown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been shut down")
	case s.initialized && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case !s.initialized && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the server has not been initialized")
	}
	return nil
}

// exclusively runs work under the lock. A fault in one answer must not take the editor's server away.
func (s *server) exclusively(work func() error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		if fault := recover(); fault != nil {
			log.Printf("%v\n%s", fault, debug.Stack())
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	return work()
}

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

func (s *server) Initialize(context.Context, *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.initialized = true
	const yes = protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "bdsl", Version: protocol.NewOptional(s.Version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: yes,
			},
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{"(", ":", ".", "'", "`"}},
			HoverProvider:              yes,
			DefinitionProvider:         yes,
			ReferencesProvider:         yes,
			DocumentHighlightProvider:  yes,
			DocumentSymbolProvider:     yes,
			WorkspaceSymbolProvider:    yes,
			CodeActionProvider:         yes,
			DocumentFormattingProvider: yes,
			RenameProvider:             &protocol.RenameOptions{PrepareProvider: new(true)},
			SemanticTokensProvider: &protocol.SemanticTokensOptions{
				Legend: protocol.SemanticTokensLegend{TokenTypes: tokenTypes, TokenModifiers: []string{}}, Full: yes,
			},
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.shutdown = true
	s.publisher.Stop()
	return nil
}

func (s *server) Exit(context.Context) error {
	select {
	case s.exited <- s.shutdown:
	default:
	}
	return nil
}
