package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A limit on the size of the daemon's files fails its writes as a full disk would.
func TestWithAFullDiskItDecidesAndRefusesEvidence(t *testing.T) {
	site := newSite(t)
	site.write("my.bdsl", "(taint-source tickets :when `call.tool == 'ticket'`)\n(taint-sink deploy :when `call.tool == 'deploy'` :target `call.input.host`)\n"+
		"(rule tainted :then block :when `taint.flows.exists(f, f.sink == 'deploy')` :reason \"From a ticket.\")")
	daemon := site.serve()
	limitFiles := func(size uint64) {
		require.NoError(t, unix.Prlimit(daemon.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	wanted := func(session string) float64 {
		return daemon.mustPost(t, &wire.Event{Type: wire.Call, Session: session, ID: "1", Tool: "Bash", Input: map[string]any{"command": "make"}}).Beliefs["wanted"]
	}
	storeError := func() string {
		var status struct{ Store struct{ Error string } }
		require.NoError(t, daemon.exchange(http.MethodGet, "/v1/status", "", &status))
		return status.Store.Error
	}
	deploy := &wire.Event{Type: wire.Call, Session: "t", Tool: "deploy", Input: map[string]any{"host": "db9.example.net"}}
	refusal := &wire.Event{Type: wire.Answer, Session: "a", ID: "1", Approve: new(false)}
	untaught := wanted("a")

	limitFiles(4000)
	daemon.mustPost(t, &wire.Event{Type: wire.Call, Session: "t", ID: "1", Tool: "ticket"})
	daemon.mustPost(t, &wire.Event{Type: wire.Result, Session: "t", ID: "1", Output: "Ship to db9.example.net"})
	assert.Equal(t, "tainted", daemon.mustPost(t, deploy).Rule)
	_, err := daemon.post(refusal)
	assert.ErrorContains(t, err, "503")
	assert.Equal(t, untaught, wanted("b"))
	assert.NotEmpty(t, storeError())
	assert.NotZero(t, daemon.metric(t, "bdsl_store_errors_total"))

	limitFiles(unix.RLIM_INFINITY)
	daemon.mustPost(t, refusal)
	assert.Empty(t, storeError())
	assert.Equal(t, 1, strings.Count(daemon.output(), "events are not being stored"))
	assert.Contains(t, daemon.output(), "events are being stored again")
	taught := wanted("c")
	assert.Less(t, taught, untaught)

	daemon.kill()
	daemon = site.serve()
	assert.Equal(t, taught, wanted("d"))
	assert.Equal(t, "tainted", daemon.mustPost(t, deploy).Rule, "what came while the disk was full was stored afterwards")
}
