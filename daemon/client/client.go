// Package client is how a command reaches the daemon that serves a state folder, or does without one.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/bdsl-lang/bdsl/internal/reach"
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

func (c *Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return reach.Dial(c.state, func(network, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	})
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
		if response.StatusCode == http.StatusUnprocessableEntity { // it is in the user's own terms
			return errors.New(refusal.Error)
		}
		if response.StatusCode == http.StatusNotFound && path != statusPath {
			if status, err := StatusOf(c.state); err == nil && status.Outdated() {
				return ErrOutdated
			}
		}
		return fmt.Errorf("the daemon answered %s: %s", response.Status, refusal.Error)
	}
	return json.NewDecoder(response.Body).Decode(reply)
}
