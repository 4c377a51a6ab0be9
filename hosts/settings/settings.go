// Package settings reads what the user has said about hosts. The hook uses it, so it imports only the basics.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/internal/jsonfile"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// File is the name of the adapters' settings. It lies in the policy folder, which agents may not edit.
const File = "hosts.json"

// HostTimeout is how long hosts are told to wait for an adapter.
const HostTimeout = 30 * time.Second

// longestWait leaves an adapter time to answer before HostTimeout.
const longestWait = HostTimeout - 5*time.Second

// Settings say how an adapter behaves. docs/hosts.md describes each.
type Settings struct {
	Profile        string                `json:"profile"`
	Dials          map[string]any        `json:"dials"`
	Shadow         bool                  `json:"shadow"`
	Routing        bool                  `json:"routing"`
	Prices         map[string]wire.Price `json:"prices"`
	Quiet          bool                  `json:"quiet"`
	StartDaemon    bool                  `json:"start_daemon"`
	ServeFlags     []string              `json:"serve_flags"`
	FailClosed     bool                  `json:"fail_closed"`
	FailOpen       bool                  `json:"fail_open"`
	TimeoutMS      int                   `json:"timeout_ms"`
	LocalTimeoutMS int                   `json:"local_timeout_ms"`
	AskTimeoutMS   int                   `json:"ask_timeout_ms"`

	Daemon   Daemon   `json:"-"`
	Managed  bool     `json:"-"` // there is a managed layer; see [Settings.Manage]
	Sections []string `json:"-"` // the names of all the hosts that have one

	ManagedPrices map[string]wire.Price `json:"-"` // see [Settings.ReadManaged]
}

// Timeout is how long to wait for the daemon.
func (s *Settings) Timeout() time.Duration { return time.Duration(s.TimeoutMS) * time.Millisecond }

// LocalTimeout is how much longer to wait for one to start, or for a decision in-process.
func (s *Settings) LocalTimeout() time.Duration {
	return time.Duration(s.LocalTimeoutMS) * time.Millisecond
}

func defaults() Settings {
	return Settings{StartDaemon: true, TimeoutMS: 2000, LocalTimeoutMS: 10_000, AskTimeoutMS: 120_000}
}

// Read returns a host's settings: its own section laid over the rest of the file.
// With an error it returns the defaults.
func Read(policy, host string) (Settings, error) {
	path := policy + "/" + File
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if target, noLink := os.Readlink(path); noLink == nil {
			return defaults(), fmt.Errorf("%s is a link to %s, which is not there", path, target)
		}
		return defaults(), nil
	} else if err != nil {
		return defaults(), err
	}
	settings, err := parse(bytes.TrimPrefix(text, []byte("\ufeff")), host)
	if err != nil {
		return defaults(), fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

func parse(text []byte, host string) (Settings, error) {
	file := struct {
		Settings
		Daemon
		Hosts map[string]json.RawMessage `json:"hosts"`
	}{Settings: defaults()}
	if err := jsonfile.DecodeSettings(text, &file); err != nil {
		return Settings{}, err
	}
	if err := file.check(); err != nil {
		return Settings{}, err
	}
	s := file.Settings
	s.Daemon = file.Daemon
	if err := jsonfile.DecodeSettings(file.Hosts[host], &s); err != nil {
		return Settings{}, fmt.Errorf("in the section for %s: %w", host, err)
	}
	s.Sections = slices.Sorted(maps.Keys(file.Hosts))
	// A host's own choice between the two overrides the general one.
	if s.FailOpen && s.FailClosed {
		if file.FailOpen == file.FailClosed {
			return Settings{}, errors.New("fail_open and fail_closed cannot both be set")
		}
		s.FailOpen, s.FailClosed = file.FailClosed, file.FailOpen
	}
	if min(s.TimeoutMS, s.LocalTimeoutMS, s.AskTimeoutMS) <= 0 {
		return Settings{}, errors.New("timeouts must be above 0")
	}
	if limit := int(longestWait.Milliseconds()); s.TimeoutMS > limit-s.LocalTimeoutMS {
		return Settings{}, fmt.Errorf("timeout_ms and local_timeout_ms may add up to %d at most, or the host would stop waiting first", limit)
	}
	return s, nil
}
