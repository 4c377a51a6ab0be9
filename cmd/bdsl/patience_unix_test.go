//go:build unix

package main

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
)

func (s *site) mockDaemon(answer http.HandlerFunc) {
	require.NoError(s, os.MkdirAll(s.state, 0o700))
	require.NoError(s, os.WriteFile(filepath.Join(s.state, reach.TokenFile), []byte("token"), 0o600))
	socket, err := reach.AtSocket(s.state, func(path string) (net.Listener, error) { return net.Listen("unix", path) })
	require.NoError(s, err)
	daemon := &http.Server{Handler: answer}
	go func() { _ = daemon.Serve(socket) }()
	s.Cleanup(func() { _ = daemon.Close() })
}

// An event without an id would count twice if it were decided twice.
func TestASlowDaemonDecidesOnce(t *testing.T) {
	const delay = 300 * time.Millisecond
	for name, c := range map[string]struct {
		before, after time.Duration
		size          int
	}{
		"slow to decide":       {after: delay},
		"slow to come to it":   {before: delay},
		"slow to read so much": {before: time.Second, size: 400 << 10},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.write("hosts.json", `{"timeout_ms": 20000, "local_timeout_ms": 5000}`)
			sent := wire.Event{Type: wire.Call, Session: "s", Tool: "probe", Text: strings.Repeat("x", c.size)}
			var decided atomic.Int32
			s.mockDaemon(func(w http.ResponseWriter, r *http.Request) {
				time.Sleep(c.before)
				var got wire.Event
				assert.NoError(t, json.NewDecoder(r.Body).Decode(&got))
				assert.Equal(t, sent, got)
				if hook, _ := caller.ReadHook("event", r.Header.Get); time.Now().After(hook.Expires) {
					http.Error(w, "{}", http.StatusRequestTimeout)
					return
				}
				decided.Add(1)
				time.Sleep(c.after)
				_ = json.NewEncoder(w).Encode(wire.Reply{Action: wire.Block})
			})

			assert.Equal(t, wire.Block, s.hook(sent))
			assert.EqualValues(t, 1, decided.Load())
		})
	}
}

// Otherwise the host would give up first, and run the call.
func TestALargeEventWaitsNoLongerThanTheSettingsAllow(t *testing.T) {
	s := newSite(t)
	s.write("hosts.json", `{"timeout_ms": 1000, "local_timeout_ms": 10000}`)
	s.mockDaemon(func(w http.ResponseWriter, r *http.Request) {
		hook, _ := caller.ReadHook("event", r.Header.Get)
		assert.Less(t, time.Until(hook.Expires), 11*time.Second)
		_, _ = io.Copy(io.Discard, r.Body)
		_ = json.NewEncoder(w).Encode(wire.Reply{Action: wire.Block})
	})
	assert.Equal(t, wire.Block, s.hook(wire.Event{Type: wire.Call, Session: "s", Tool: "probe", Text: strings.Repeat("x", 32<<20)}))
}
