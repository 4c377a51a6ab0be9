// Package client talks to the daemon that serves a state folder.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// ErrNoDaemon means that nothing serves the state folder.
var ErrNoDaemon = reach.ErrNoDaemon

// A Client holds a daemon's address and token.
type Client struct {
	URL   string // for people; requests go by [reach.Dial]
	Token string
	state string
}

// Find reads the address and token that a daemon left in its state folder.
func Find(state string) (*Client, error) {
	address, err1 := reach.Read(state, reach.AddressFile)
	token, err2 := reach.Read(state, reach.TokenFile)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoDaemon, err)
	}
	return &Client{URL: "http://" + address, Token: token, state: state}, nil
}

// Listening reports whether a daemon takes connections for the state folder.
func Listening(state string) bool {
	connection, err := reach.Dial(state, (&net.Dialer{Timeout: time.Second}).Dial)
	return err == nil && connection.Close() == nil
}

func (c *Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return reach.Dial(c.state, func(network, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	})
}

// Send delivers an event and returns its reply.
func (c *Client) Send(ctx context.Context, event *wire.Event) (reply wire.Reply, err error) {
	err = c.Do(ctx, http.MethodPost, "/v1/events", event, &reply)
	return reply, err
}

// Do sends body, if there is one, as JSON, and decodes the response into reply.
func (c *Client) Do(ctx context.Context, method, path string, body, reply any) error {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost"+path, &payload)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Transport{DialContext: c.dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		var refusal struct{ Error string }
		_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&refusal)
		return fmt.Errorf("the daemon answered %s: %s", response.Status, refusal.Error)
	}
	return json.NewDecoder(response.Body).Decode(reply)
}
