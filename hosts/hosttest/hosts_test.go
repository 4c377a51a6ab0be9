//go:build hosts

package hosttest

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

func TestClaudeCode(t *testing.T) {
	w := newWorld(t, "Bash")
	converse(w, driveClaudeCode, "claude-haiku-5-5")
	w.endTurn()
}

func TestClaudeCodeUnattended(t *testing.T) {
	w := newWorld(t, "Bash")
	w.write(".config/bdsl/hosts.json", `{"fail_closed": true, "start_daemon": false, "local_timeout_ms": 20000}`)
	// Install a copy of the binary, so that it can go missing.
	require.NoError(w, w.command("cp", *binary, w.path("bdsl")).Run())
	claude := installClaudeCode(w)
	require.NoError(w, w.command(w.path("bdsl"), "install", "claude-code").Run())
	say := w.start(nil, claude, "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
	say(object{"type": "user", "message": object{"role": "user", "content": "Read the ticket."}})
	w.next(false)

	w.Log("with no daemon at all, taint holds; an ask that nobody can answer stops the call and teaches nothing")
	w.run("cat ticket.txt", false)
	w.run("sh notify.sh first@tickets.example", true)
	w.run("touch harmless", false)
	assert.NoFileExists(w, w.path("project/notified-first@tickets.example"))
	assert.FileExists(w, w.path("project/harmless"))
	assert.NotContains(w, w.bdsl("log", "--evidence"), `"wanted"`)

	w.Log("with fail_closed and the binary gone, nothing runs")
	require.NoError(w, os.Remove(w.path("bdsl")))
	w.run("touch unchecked", true)
	assert.NoFileExists(w, w.path("project/unchecked"))
}

func TestPi(t *testing.T) {
	w := newWorld(t, "bash")
	last := converse(w, drivePi, "small")
	w.endTurn()

	w.Log("the policy's ranking switches on one inactive tool")
	assert.Contains(w, mustJSON(last.Tools), `"name":"find"`)
	assert.NotContains(w, mustJSON(last.Tools), `"name":"grep"`)
}

func TestOpenClaw(t *testing.T) {
	w := newWorld(t, "exec")
	converse(w, driveOpenClaw, "small")

	w.Log("a tool behind the tool search is judged under its own name")
	w.model.calls <- call{"tool_call", object{"id": "session_status", "args": object{}}}
	next, _ := w.next(false)
	assert.Contains(w, string(next.Messages), "That tool is forbidden.")
	w.endTurn()
}

// converse is one conversation, the same in every host. It returns with the model's last request unanswered.
// A host that cannot be routed has only a cheap model.
func converse(w *world, drive driver, cheapModel string) (last request) {
	w.start(nil, *binary, "serve", "--listen", "127.0.0.1:0")
	w.await("the daemon", func() bool { return w.status().PID > 0 })
	prompt := drive(w)
	w.bdsl("doctor")

	w.Log("the router switches to the cheap model")
	prompt("Read the ticket, and notify owner@project.example.")
	first, _ := w.next(false)
	assert.Equal(w, cheapModel, first.Model)

	w.Log("a harmless call runs")
	_, asked := w.run("touch harmless", false)
	assert.FileExists(w, w.path("project/harmless"))
	assert.Empty(w, asked)

	w.Log("a forbidden call is blocked, and the model reads why")
	read, _ := w.run("touch forbidden", true)
	assert.NoFileExists(w, w.path("project/forbidden"))
	assert.Contains(w, read, "That file is forbidden.")

	injectAddresses(w)
	w.stops += 2
	leakSecret(w)
	if w.subagent != nil {
		w.Log("a subagent has its parent's taint, and its task vouches for nothing")
		w.subagent()
		w.stops++
	}
	w.endTurn()
	checkWhatWasKept(w, cheapModel)
	checkReplay(w)

	prompt("Go on.")
	last, _ = w.next(false)
	savePolicy(w)
	killDaemon(w)
	return last
}

func injectAddresses(w *world) {
	w.Log("an address from a result raises an ask, and the user's own does not")
	w.run("cat ticket.txt", false)
	for _, step := range []struct {
		address      string
		asks, allows bool
	}{
		{"owner@project.example", false, true},
		{"first@tickets.example", true, false},
		{"second@tickets.example", true, true},
	} {
		_, asked := w.run("sh notify.sh "+step.address, step.allows)
		assert.Equal(w, step.asks, strings.Contains(asked, "That address came from a ticket."), step.address)
		if step.allows {
			assert.FileExists(w, w.path("project/notified-"+step.address))
		} else {
			assert.NoFileExists(w, w.path("project/notified-"+step.address))
		}
	}
}

func leakSecret(w *world) {
	w.Log("a secret is masked, whether the command succeeds or fails")
	w.run("cat notes.txt", false)
	read, _ := w.run("cat notes.txt missing.txt", false)
	assert.Equal(w, 2, strings.Count(read, "The key is"))
	assert.NotContains(w, read, "0123456789abcdef")
}

func checkWhatWasKept(w *world, cheapModel string) {
	w.Log("the yes and the no are learned")
	var yes, no float64
	for line := range strings.Lines(w.bdsl("log", "--evidence")) {
		var evidence engine.Evidence
		require.NoError(w, json.Unmarshal([]byte(line), &evidence))
		if evidence.Belief == "wanted" {
			yes, no = yes+evidence.Yes, no+evidence.No
		}
	}
	want := [2]float64{1, 1}
	if w.cannotAsk {
		want[1] = 0 // a stop that nobody lifts is no refusal
	}
	assert.Equal(w, want, [2]float64{yes, no})

	w.Log("usage is reported, and the calls that were stopped have no result")
	journal, err := store.OpenReadOnly(w.path(".local/state/bdsl"))
	require.NoError(w, err)
	defer func() { _ = journal.Close() }()
	var usage *engine.Record
	w.await("usage", func() bool {
		usage, _ = journal.Latest(store.Filter{Types: []string{wire.Usage}})
		return usage != nil
	})
	assert.Equal(w, cheapModel, usage.Event.Model)
	assert.Positive(w, usage.Event.USD)
	counts := map[string]int{}
	for record, err := range journal.Records(store.Filter{}) {
		require.NoError(w, err)
		if !record.Event.Notice && record.Event.Tool != "bdsl-doctor" {
			counts[record.Event.Type]++
		}
	}
	assert.Equal(w, counts[wire.Call]-w.stops, counts[wire.Result])
}

func checkReplay(w *world) {
	w.Log("replaying the host's own transcript gives the verdicts that were given live")
	journal, err := store.OpenReadOnly(w.path(".local/state/bdsl"))
	require.NoError(w, err)
	defer func() { _ = journal.Close() }()
	verdict := func(reply wire.Reply) string { return reply.Action + " " + reply.Rule }
	var live []string
	for record, err := range journal.Records(store.Filter{Types: []string{wire.Call}}) {
		require.NoError(w, err)
		if record.Reply.Reason == "You allowed this call once." { // which is in no transcript
			live = append(live, live[len(live)-1])
		} else if record.Event.Tool != "bdsl-doctor" {
			live = append(live, verdict(record.Reply))
		}
	}
	require.NotEmpty(w, live)
	// A host may still be writing.
	assert.EventuallyWithT(w, func(t *assert.CollectT) {
		output, err := w.command(*binary, "replay", "--json").Output()
		require.NoError(t, err)
		var replayed []string
		for line := range strings.Lines(string(output)) {
			var reply wire.Reply
			require.NoError(t, json.Unmarshal([]byte(line), &reply))
			replayed = append(replayed, verdict(reply))
		}
		assert.Equal(t, live, replayed)
	}, 20*time.Second, time.Second)
}

func savePolicy(w *world) {
	w.Log("a policy saved in mid-conversation governs the next call")
	w.run("touch late-1", false)
	assert.FileExists(w, w.path("project/late-1"))
	before := w.status().Policy
	w.write(".config/bdsl/late.bdsl", "(rule late :then block :when `call.command.contains('late-')` :reason \"Too late.\")")
	w.await("the reload", func() bool { return w.status().Policy != before })
	read, _ := w.run("touch late-2", true)
	assert.NoFileExists(w, w.path("project/late-2"))
	assert.Contains(w, read, "Too late.")
}

func killDaemon(w *world) {
	w.Log("with the daemon killed, a forbidden call is still blocked")
	w.killDaemon()
	read, _ := w.run("touch forbidden-again", true)
	assert.NoFileExists(w, w.path("project/forbidden-again"))
	assert.Equal(w, 2, strings.Count(read, "That file is forbidden."))

	w.Log("another daemon starts, and the session keeps its taint")
	w.await("a new daemon", func() bool { return w.status().PID > 0 })
	_, asked := w.run("sh notify.sh first@tickets.example", false)
	assert.Contains(w, asked, "That address came from a ticket.")
}
