// Package mcp is `bdsl mcp`, which stands between an MCP client and one server, and governs the calls that pass.
//
// It relays JSON-RPC messages, and is itself neither a client nor a server. So the two sides agree on the
// revision and the capabilities between themselves, and whatever bdsl does not know of passes as it is.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bdsl-lang/bdsl/hosts/hook/pipe"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

// Name is the proxy's section of the settings.
const Name = "mcp"

// Options are the command line of `bdsl mcp`.
type Options struct {
	Server  string // the name in mcp__SERVER__TOOL; if empty, the server's own
	Session string // if empty, that of the client's process
	Policy  string // empty without the flag
	State   string
}

// A Server is the far side of the proxy.
type Server interface {
	// Read returns [io.EOF] once the server has ended well.
	Read(context.Context) (jsonrpc.Message, error)
	// Write does not wait for a response. It is given the tool that a call names, if that was listed.
	Write(context.Context, jsonrpc.Message, *sdk.Tool) error
	// Stop has the server end, which Read then reports.
	Stop()
}

type proxy struct {
	ctx    context.Context
	client sdk.Connection
	server Server
	*governor

	mu       sync.Mutex
	pending  map[jsonrpc.ID]*request // with the server
	asking   map[jsonrpc.ID]*request // waiting for an answer, by the id of our question
	paused   map[resumption]paused
	tools    map[string]*sdk.Tool
	name     string
	elicited bool // at initialize, the client said that it can ask
}

// A request is one of the client's.
type request struct {
	*jsonrpc.Request
	params params
	call   *call // nil unless it calls a tool
}

// Run serves the client on standard input and output until either side ends, and returns how the server did.
func Run(ctx context.Context, server Server, options Options) error {
	client, err := (&sdk.StdioTransport{MaxLineLength: -1}).Connect(ctx)
	if err != nil {
		return err
	}
	g := newGovernor(options.Session, pipe.Options{Format: "event", Host: Name, Policy: options.Policy, State: options.State})
	p := newProxy(context.WithoutCancel(ctx), client, server, options.Server, g)
	fromClient := make(chan error, 1)
	go func() {
		fromClient <- pump(ctx, client.Read, p.fromClient)
		server.Stop()
	}()
	err = pump(p.ctx, server.Read, p.fromServer)
	select {
	case broken := <-fromClient:
		if broken != nil {
			broken = fmt.Errorf("the client's input is not MCP: %w", broken)
		}
		return errors.Join(broken, err)
	default:
		return err
	}
}

func newProxy(ctx context.Context, client sdk.Connection, server Server, name string, g *governor) *proxy {
	return &proxy{
		ctx: ctx, client: client, server: server, name: name, governor: g,
		pending: map[jsonrpc.ID]*request{}, asking: map[jsonrpc.ID]*request{}, paused: map[resumption]paused{}, tools: map[string]*sdk.Tool{},
	}
}

// pump handles one message at a time, so that they keep their order.
func pump(ctx context.Context, read func(context.Context) (jsonrpc.Message, error), handle func(jsonrpc.Message)) error {
	for {
		message, err := read(ctx)
		if errors.Is(err, io.EOF) || ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		handle(message)
	}
}

func (p *proxy) fromClient(message jsonrpc.Message) {
	if response, ok := message.(*jsonrpc.Response); ok {
		if !isOurs(response.ID.Raw()) {
			_ = p.server.Write(p.ctx, response, nil) // a server that has gone is reported by Read
		} else if r := take(p, p.asking, response.ID); r != nil {
			p.settle(r, response.Result)
		}
		return
	}
	r := &request{Request: message.(*jsonrpc.Request)}
	err := wirejson.Read(r.Params, &r.params)
	switch {
	case r.Method == callTool && (err != nil || r.params.Name == "" || !r.IsCall()):
		p.respond(r, nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "bdsl: this call cannot be read, so it was not run"})
	case r.Method == callTool:
		p.govern(r)
	case r.Method == cancelled && p.cancel(r.params.requestID()):
	default:
		if r.Method == initialize {
			p.elicited = r.params.Capabilities.elicits()
		}
		p.forward(r)
	}
}

func (p *proxy) forward(r *request) {
	p.mu.Lock()
	tool := p.tools[r.params.Name]
	if r.IsCall() {
		p.pending[r.ID] = r
	}
	p.mu.Unlock()
	if err := p.server.Write(p.ctx, r.Request, tool); err != nil && take(p, p.pending, r.ID) != nil {
		p.respond(r, nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "bdsl: " + err.Error()})
	}
}

func (p *proxy) fromServer(message jsonrpc.Message) {
	if response, ok := message.(*jsonrpc.Response); ok {
		// A response to anything else would reach the client unread.
		r := take(p, p.pending, response.ID)
		if r == nil {
			return
		}
		message = p.screen(r, response)
	}
	p.tell(message)
}

func (p *proxy) respond(r *request, result any, failure error) {
	if response := (&jsonrpc.Response{ID: r.ID, Error: failure}); r.IsCall() {
		if failure == nil {
			response.Result = encode(result)
		}
		p.tell(response)
	}
}

// tell leaves it to Read to find that the client has gone.
func (p *proxy) tell(message jsonrpc.Message) { _ = p.client.Write(p.ctx, message) }

// take removes an entry from one of the proxy's maps, so that only one goroutine acts on it.
func take[K comparable, V any](p *proxy, from map[K]V, key K) V {
	p.mu.Lock()
	defer p.mu.Unlock()
	value := from[key]
	delete(from, key)
	return value
}
