// Package client talks to the daemon that serves a state folder.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// ErrNoDaemon means that nothing serves the state folder.
var ErrNoDaemon = errors.New("no daemon is running")

// A Client holds a daemon's address and token.
type Client struct {
	URL   string
	Token string
}

// Find reads the address and token that a daemon left in its state folder.
func Find(state string) (*Client, error) {
	address, err := os.ReadFile(filepath.Join(state, "address"))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoDaemon, err)
	}
	token, err := os.ReadFile(filepath.Join(state, "token"))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoDaemon, err)
	}
	return &Client{URL: "http://" + strings.TrimSpace(string(address)), Token: strings.TrimSpace(string(token))}, nil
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
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, &payload)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	// No proxy from the environment: events hold commands and results.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return fmt.Errorf("%w: %w", ErrNoDaemon, err)
	} else if err != nil {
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
