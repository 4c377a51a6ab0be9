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

const statusPath = "/v1/status"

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
	OnDemand               *bool `json:"on_demand"`

	All map[string]any `json:"-"` // those fields, and the rest
}

// ErrOutdated means that the daemon has outlived an upgrade, and lacks routes that hooks and commands need.
var ErrOutdated = errors.New("the daemon is of an older release; restart it where it was started, or run bdsl stop")

// Outdated reports whether it is of the first release, which its version may not tell.
func (s *Status) Outdated() bool { return s.OnDemand == nil }

// StatusOf asks the daemon that serves a state folder.
func StatusOf(state string) (*Status, error) {
	daemon, err := Find(state)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	var text json.RawMessage
	if err := daemon.Do(ctx, http.MethodGet, statusPath, nil, &text); err != nil {
		return nil, err
	}
	status := &Status{URL: daemon.URL}
	return status, errors.Join(json.Unmarshal(text, status), json.Unmarshal(text, &status.All))
}
