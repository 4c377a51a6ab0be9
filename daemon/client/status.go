package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/bdsl-lang/bdsl/daemon/audit"
	"github.com/bdsl-lang/bdsl/store"
)

// A Status is what a daemon of any release says of itself.
type Status struct {
	URL                    string `json:"-"`
	Policy, Error, Version string
	PolicyDir              string `json:"policy_dir"`
	StateDir               string `json:"state_dir"`
	Store                  store.Health
	Audit                  *audit.Status
	PID                    int
	Started                time.Time

	All map[string]any `json:"-"` // those fields, and the rest
}

// StatusOf asks the daemon that serves a state folder.
func StatusOf(state string) (*Status, error) {
	daemon, err := Find(state)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	var text json.RawMessage
	if err := daemon.Do(ctx, http.MethodGet, "/v1/status", nil, &text); err != nil {
		return nil, err
	}
	status := &Status{URL: daemon.URL}
	return status, errors.Join(json.Unmarshal(text, status), json.Unmarshal(text, &status.All))
}
