package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

const (
	// grace is how long a server has to open a stream, to close one that has served, or to answer a client that is leaving.
	grace = time.Second
	// relistenAfter is how long to wait before opening again a stream that the server has closed.
	relistenAfter = time.Second
)

// A remote is a server on streamable HTTP. The SDK's transport leaves three things to the SDK's own client,
// which are therefore done here: the revision's headers, the stream of unprompted messages, and ending a call's stream.
type remote struct {
	endpoint string
	header   http.Header
	conn     sdk.Connection
	ctx      context.Context
	end      context.CancelCauseFunc
	incoming chan jsonrpc.Message

	revision atomic.Value   // string
	calls    sync.WaitGroup // those in streams
	streams  sync.Map       // a call's id to its *stream
}

type stream struct {
	method string
	close  context.CancelFunc
}

// Dial returns the server at a URL. Every request to it has the headers.
func Dial(ctx context.Context, endpoint string, header http.Header) (Server, error) {
	r := &remote{endpoint: endpoint, header: header, incoming: make(chan jsonrpc.Message)}
	r.ctx, r.end = context.WithCancelCause(context.WithoutCancel(ctx))
	r.revision.Store("")
	var err error
	if r.conn, err = r.connect(http.DefaultTransport.RoundTrip); err != nil {
		return nil, err
	}
	go func() { r.end(pump(r.ctx, r.conn.Read, r.deliver)) }()
	return r, nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (send roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	return send(request)
}

func (r *remote) connect(send roundTripper) (sdk.Connection, error) {
	client := &http.Client{Transport: roundTripper(func(request *http.Request) (*http.Response, error) {
		request = request.Clone(request.Context())
		addHeaders(request, r.header, r.revision.Load().(string))
		return send(request)
	})}
	return (&sdk.StreamableClientTransport{Endpoint: r.endpoint, HTTPClient: client, MaxEventSize: -1}).Connect(r.ctx)
}

func (r *remote) deliver(message jsonrpc.Message) {
	if response, ok := message.(*jsonrpc.Response); ok {
		if s, found := r.streams.LoadAndDelete(response.ID); found {
			defer r.calls.Done()
			time.AfterFunc(grace, s.(*stream).close) // not at once, or its connection could not be used again
			var agreed struct{ ProtocolVersion string }
			if s.(*stream).method == initialize && json.Unmarshal(response.Result, &agreed) == nil {
				r.revision.Store(agreed.ProtocolVersion)
			}
		}
	}
	select {
	case r.incoming <- message:
	case <-r.ctx.Done():
	}
}

func (r *remote) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-r.incoming:
		return message, nil
	case <-r.ctx.Done():
	}
	if cause := context.Cause(r.ctx); cause != r.ctx.Err() { //nolint:errorlint // only the absence of a cause
		return nil, cause
	}
	return nil, io.EOF
}

func (r *remote) Write(_ context.Context, message jsonrpc.Message, tool *sdk.Tool) error {
	request, ok := message.(*jsonrpc.Request)
	if !ok {
		return r.conn.Write(r.ctx, message)
	}
	var p params
	if _ = wirejson.Read(request.Params, &p); p.stateless() {
		r.revision.Store(p.Meta.Revision)
	} else if request.Method == initialize {
		r.revision.Store("")
	}
	ctx := withHeaders(r.ctx, request.Method, tool, p.Arguments)
	switch {
	case request.IsCall():
		ctx, stop := context.WithCancel(ctx)
		r.calls.Add(1)
		r.streams.Store(request.ID, &stream{request.Method, stop})
		// A server may send no headers until it has its result.
		go func() {
			if err := r.conn.Write(ctx, request); err != nil {
				if failed, ok := errors.AsType[*url.Error](err); ok {
					err = failed.Err // the SDK's own words say nothing, and the URL may hold a key
				}
				r.deliver(&jsonrpc.Response{ID: request.ID, Error: err})
			}
		}()
		return nil
	case request.Method == cancelled:
		if s, found := r.streams.LoadAndDelete(p.requestID()); found {
			r.calls.Done()
			defer s.(*stream).close()
		}
		if r.revision.Load().(string) >= firstStateless { // there, closing the stream says it all
			return nil
		}
	case request.Method == initialized:
		opened := make(chan struct{})
		go r.listen(sync.OnceFunc(func() { close(opened) }))
		select { // what the server says before then is lost
		case <-opened:
		case <-time.After(grace):
		}
	}
	return r.conn.Write(ctx, request)
}

// listen relays the stream that a GET opens, for as long as the server offers one. The SDK reads and resumes
// only the stream of a call, so it is given a call that goes out as that GET.
func (r *remote) listen(opened func()) {
	defer opened()
	for r.ctx.Err() == nil {
		refused := false
		conn, err := r.connect(func(request *http.Request) (*http.Response, error) {
			posted := request.Method == http.MethodPost
			request.Method, request.Body, request.GetBody, request.ContentLength = http.MethodGet, nil, nil, 0
			request.Header.Del("Content-Type")
			request.Header.Set("Accept", eventStream)
			if session := r.conn.SessionID(); session != "" {
				request.Header.Set("Mcp-Session-Id", session)
			}
			response, err := http.DefaultTransport.RoundTrip(request)
			if posted {
				refused = err == nil && refusesStream(response)
			}
			return response, err
		})
		if err != nil {
			return
		}
		id, _ := jsonrpc.MakeID(newToken())
		err = conn.Write(r.ctx, &jsonrpc.Request{ID: id, Method: "ping"})
		for opened(); err == nil && !refused; {
			var message jsonrpc.Message
			if message, err = conn.Read(r.ctx); err == nil {
				if response, ok := message.(*jsonrpc.Response); ok && response.ID == id {
					break // the stream has ended
				}
				r.deliver(message)
			}
		}
		if _ = conn.Close(); refused {
			return
		}
		time.Sleep(relistenAfter)
	}
}

func (r *remote) Stop() {
	finish := sync.OnceFunc(func() {
		_ = r.conn.Close()
		r.end(nil)
	})
	time.AfterFunc(grace, finish)
	r.calls.Wait()
	finish()
}
