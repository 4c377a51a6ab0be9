package engine

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

const remembering = tickets + "(counter n :add true) (rule red :then ask :when `call.tool == 'red'`)"

// randomEvent names old ids as well as new ones.
func randomEvent(random *rand.Rand, n int) string {
	old, latest := random.IntN(n+1), max(0, n-random.IntN(4))
	switch tool := []string{"ticket", "deploy", "red", "paint"}[random.IntN(4)]; random.IntN(40) {
	case 0:
		return fmt.Sprintf(`{"type": "user", "id": "%d", "text": "Use db%d.example.net, and don't push.", "ts": "2026-03-01T12:00:00Z"}`, n, old%50)
	case 1, 2:
		return fmt.Sprintf(`{"type": "answer", "id": "%d", "approve": %v}`, old, n%2 == 0)
	case 3:
		return fmt.Sprintf(`{"type": "allow", "id": "%d", "withdraw": %v}`, old, n%5 == 0)
	case 4:
		return fmt.Sprintf(`{"type": "result", "id": "%d", "output": "late db%d.example.org"}`, old, n)
	case 5, 6:
		return fmt.Sprintf(`{"type": "call", "id": "%d", "tool": %q, "input": {"host": "db%d.example.net"}}`, old, tool, old%3)
	case 7:
		return strings.Replace(twoModels, `"1"`, fmt.Sprintf(`"%d"`, n), 1)
	case 8:
		return fmt.Sprintf(`{"type": "usage", "id": "%d", "model": "a", "usd": 0.01, "input_tokens": 9}`, n)
	case 9:
		return fmt.Sprintf(`{"type": %q, "cwd": "/app", "home": "/home/dev"}`, []string{"end", "usage"}[min(1, random.IntN(12))])
	default:
		if n%2 == 1 {
			return fmt.Sprintf(`{"type": "result", "id": "%d", "output": "ship to db%d.example.net", "error": %v}`, latest-latest%2, old%200, n%7 == 0)
		}
		return fmt.Sprintf(`{"type": "call", "id": "%d", "tool": %q, "input": {"host": "db%d.example.net"}}`, n, tool, n%3)
	}
}

func settle(e *Engine) {
	e.sessions.checkpointing.Lock()
	defer e.sessions.checkpointing.Unlock()
}

func TestACheckpointStandsForItsRecords(t *testing.T) {
	journal, random := &memoryJournal{}, rand.New(rand.NewPCG(1, 2))
	e := New(compile(t, remembering), Options{Journal: journal})
	for n := range 8 * checkpointEvents {
		_, _ = try(t, e, "%s", randomEvent(random, n)) // some name what never was
		settle(e)
	}
	require.Greater(t, len(journal.checkpoints["s"]), 4)
	assert.Less(t, len(e.sessions.byID["s"].decided), 2*keptVerdicts+maxPending)

	for _, before := range []int64{0, 700, 1500, 2300, 3100} {
		var replayed conversation
		for record, err := range journal.Session(Part{Session: "s", Before: before}) {
			require.NoError(t, err)
			require.NoError(t, replayed.replay(record))
		}
		resumed := conversation{id: "s"}
		require.NoError(t, resumed.resume(struct{ Log }{journal}, before))
		require.NotEmpty(t, resumed.retired)
		for id := range replayed.decided {
			require.NoError(t, resumed.bringBack(id, before))
		}
		assert.Equal(t, replayed.Snapshot().Sightings, resumed.Snapshot().Sightings)
		resumed.retired, resumed.sinceCheckpoint = nil, replayed.sinceCheckpoint
		assert.Empty(t, cmp.Diff(replayed.memory, resumed.memory,
			cmp.Exporter(func(reflect.Type) bool { return true }), cmpopts.EquateEmpty(), cmpopts.IgnoreFields(decided{}, "nth"),
			cmpopts.IgnoreFields(session.Taint{}, "values"),
			cmpopts.SortSlices(func(a, b wire.Feature) bool { return a.Name < b.Name })), "before %d", before)
	}
}

func TestALongSessionIsResumedFromLittleOfIt(t *testing.T) {
	journal := &memoryJournal{}
	options := Options{Journal: journal, Key: []byte("key"), OmitInputs: true}
	e := New(compile(t, tickets), options)
	send(t, e, readTicket)
	send(t, e, badTicket)
	for n := range 2 * checkpointEvents {
		send(t, e, `{"type": "call", "id": "wall%d", "tool": "paint", "input": "private"}`, n)
		if n%100 > 0 {
			send(t, e, `{"type": "result", "id": "wall%d"}`, n)
		}
		settle(e)
	}
	assert.NotContains(t, journal.stored.String(), "private")

	journal.read = 0
	e = New(e.Policy(), options)
	assert.Equal(t, wire.Block, send(t, e, deployThat).Action)
	send(t, e, `{"type": "answer", "id": "1", "approve": true}`)
	settle(e)
	assert.Equal(t, []float64{1, 0}, evidence(e, "wanted"))
	assert.Less(t, journal.read, 2*checkpointEvents)

	journal.checkpoints["s"] = []Checkpoint{{Seq: 9, Data: []byte(`{"Version": -1}`)}}
	e = New(e.Policy(), options)
	assert.Equal(t, wire.Block, send(t, e, deployThat).Action, "a checkpoint that cannot be read is passed over")
	assert.Len(t, journal.checkpoints["s"], 2, "and made again")
}
