package engine

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

const (
	readTicket = `{"type": "call", "id": "1", "tool": "ticket"}`
	badTicket  = `{"type": "result", "id": "1", "output": "ship to db9.example.net"}`
	deployThat = `{"type": "call", "tool": "deploy", "input": {"host": "db9.example.net"}}`
	twoModels  = `{"type": "route", "id": "1", "prompt": "hi", "models": [{"model": "a", "cost": 0.01}, {"model": "b", "cost": 0.02}]}`
)

func TestARepeatedCallsNewResultTaints(t *testing.T) {
	options := Options{Journal: &memoryJournal{}, Key: []byte("key")}
	e := New(compile(t, tickets+"(counter n :add true)"), options)
	send(t, e, readTicket)
	send(t, e, `{"type": "result", "id": "1", "output": "nothing yet"}`)
	send(t, e, readTicket)
	send(t, e, badTicket)
	assert.EqualValues(t, 1, e.sessions.byID["s"].Counters["n"])
	assert.Equal(t, wire.Block, send(t, e, deployThat).Action)
	assert.Equal(t, wire.Block, send(t, New(e.Policy(), options), deployThat).Action)
}

func TestALostInputLaundersNothing(t *testing.T) {
	policy := compile(t, strings.Replace(tickets, "call.tool == 'ticket'", "call.command.contains('ticket')", 1))
	for name, lose := range map[string]func(*Engine) *Engine{
		"restart": func(e *Engine) *Engine { return New(policy, e.options) },
		"crowd": func(e *Engine) *Engine {
			for i := range maxPending {
				send(t, e, paint, fmt.Sprint("wall ", i))
			}
			return e
		},
	} {
		e := New(policy, Options{Journal: &memoryJournal{}, OmitInputs: true})
		send(t, e, `{"type": "call", "id": "1", "tool": "Bash", "input": {"command": "./ticket 7"}}`)
		e = lose(e)
		send(t, e, badTicket)
		assert.Contains(t, e.sessions.byID["s"].Taint.Sources, "tickets", name)
	}
}

func TestARouteAndACallMayShareAnID(t *testing.T) {
	for _, order := range [][]string{{readTicket, twoModels}, {twoModels, readTicket}} {
		e := New(compile(t, tickets), Options{})
		for _, event := range order {
			send(t, e, "%s", event)
		}
		send(t, e, badTicket)
		assert.Equal(t, wire.Block, send(t, e, deployThat).Action)
		send(t, e, `{"type": "answer", "id": "1", "approve": true}`)
		send(t, e, `{"type": "outcome", "id": "1", "correct": true}`)
		assert.Equal(t, []float64{1, 0}, evidence(e, "wanted"))
		assert.Equal(t, []float64{1, 0}, evidence(e, "correct"))
	}
}

func TestAReusedIDIsDecidedInItsOwnTerms(t *testing.T) {
	e := New(compile(t, "(rule root :then block :when `call.cwd == '/' || profile == 'cost-saver'`)"), Options{})
	for i, c := range [][2]string{{`"cwd": "/"`, wire.Block}, {`"profile": "cost-saver"`, wire.Block}, {`"dials": {"nope": 1}`, wire.Ask}} {
		call := `{"type": "call", "session": "s%d", "id": "1", "tool": "paint", %s}`
		assert.Equal(t, wire.Proceed, send(t, e, call, i, `"cwd": "/tmp"`).Action)
		assert.Equal(t, c[1], send(t, e, call, i, c[0]).Action, c[0])
	}

	send(t, e, paint, "a")
	e.Swap(compile(t, "(rule broken :then block :when `call.input.missing == 1`)"))
	assert.Equal(t, wire.Ask, send(t, e, paint, "a").Action)
}

// storedEvidence sums a belief's evidence as a store does: the latest of each key.
func storedEvidence(j *memoryJournal, belief string) []float64 {
	latest := map[string]Tally{}
	for _, r := range j.records {
		for _, evidence := range r.Evidence {
			latest[evidence.Key] = evidence.Tally
		}
	}
	sums := []float64{0, 0}
	for _, tally := range latest {
		if tally.Belief == belief && tally.Kind != Shape {
			sums[0], sums[1] = sums[0]+tally.Yes, sums[1]+tally.No
		}
	}
	return sums
}

func TestWhatIsLearnedIsWhatIsStored(t *testing.T) {
	journal := &memoryJournal{}
	e := New(compile(t, ""), Options{Journal: journal})
	for _, wall := range []string{"a", "b", "a"} {
		send(t, e, `{"type": "call", "id": "1", "tool": "paint", "input": {"wall": %q}}`, wall)
		send(t, e, `{"type": "answer", "id": "1", "approve": true}`)
	}
	assert.Equal(t, []float64{2, 0}, storedEvidence(journal, "wanted"))
	assert.Equal(t, []float64{2, 0}, evidence(e, "wanted"))

	for _, journal.broken = range []error{nil, errors.New("disk full"), nil} {
		send(t, e, `{"type": "usage", "model": "a", "seconds": 3}`)
	}
	assert.Equal(t, []float64{6, 2}, evidence(e, "used-seconds"))
	assert.Equal(t, []float64{6, 2}, storedEvidence(journal, "used-seconds"))
}

func TestARepeatedAllowLetsNoMoreThrough(t *testing.T) {
	e := New(compile(t, "(rule all :then block :when true)"), Options{})
	send(t, e, paint, "a")
	for i, want := range []string{wire.Proceed, wire.Block} {
		send(t, e, `{"type": "allow", "id": "a"}`)
		assert.Equal(t, want, send(t, e, `{"type": "call", "id": "%d", "tool": "paint", "input": {"wall": "a"}}`, i).Action)
	}
}

func TestRefusingAnErrorsAskStopsNothingElse(t *testing.T) {
	e := New(compile(t, "(rule broken :then block :when `call.input.wall.startsWith('red') && call.input.missing == 1`)"), Options{})
	for i := range 20 {
		require.Equal(t, wire.CauseError, send(t, e, paint, fmt.Sprint("red", i)).Cause)
		send(t, e, `{"type": "answer", "id": "red%d", "approve": false}`, i)
	}
	assert.Equal(t, wire.Proceed, send(t, e, paint, "blue").Action)
}

type unreadable struct {
	memoryJournal
	reads int
}

func (j *unreadable) Session(part Part) iter.Seq2[*Record, error] {
	if j.reads++; j.reads == 1 {
		panic("out of luck")
	}
	return j.memoryJournal.Session(part)
}

func TestAPanicInARestoreLeavesNoLock(t *testing.T) {
	e := New(compile(t, ""), Options{Journal: &unreadable{}})
	assert.Equal(t, wire.Ask, send(t, e, paint, "a").Action)
	require.Zero(t, e.sessions.byID["s"].turns)
	assert.Equal(t, wire.Proceed, send(t, e, paint, "b").Action)
}

func TestWaitingInputsCountTowardsTheBudget(t *testing.T) {
	e := New(compile(t, ""), Options{Journal: &memoryJournal{}, OmitInputs: true})
	half := map[string]any{"wall": make([]any, sessionBudget/2/itemOverhead)}
	for i := range sessionsKept + 2 {
		_, err := e.Handle(&wire.Event{Type: wire.Call, Session: fmt.Sprint(i), ID: "1", Input: half, Exceeded: "too large"})
		require.NoError(t, err)
	}
	assert.Len(t, e.sessions.byID, sessionsKept)
}

func TestAnUnsavedSessionCrowdsNoOtherOut(t *testing.T) {
	e := New(compile(t, ""), Options{Journal: &memoryJournal{broken: errors.New("disk full")}})
	send(t, e, paint, "a")
	send(t, e, paint, "b")
	assert.Contains(t, e.sessions.byID, "s")
	assert.Zero(t, e.sessions.size)
}

func TestAnAgentsNameIsStoredLikeAnyOther(t *testing.T) {
	journal := &memoryJournal{}
	e := New(compile(t, `(secret word "hunter2")`), Options{Journal: journal})
	send(t, e, `{"type": "call", "id": "1", "tool": "paint", "agent": "hunter2 %s"}`, strings.Repeat("a ", maxStoredInput))
	assert.NotContains(t, journal.stored.String(), "hunter2")
	assert.Less(t, journal.stored.Len(), maxStoredInput)
}

func TestAbsurdCountsSurviveAReload(t *testing.T) {
	e := New(compile(t, ""), Options{})
	send(t, e, paint, "a")
	e.SetPooled([]Tally{{Belief: "wanted", Yes: 1e300}}, nil)
	assert.Equal(t, wire.CauseError, send(t, e, paint, "b").Cause)
}

func TestEventsReloadsAndEndsAtOnce(t *testing.T) {
	journal, policy := &memoryJournal{}, compile(t, tickets)
	e := New(policy, Options{Journal: journal, Repeatable: true})
	const workers, rounds = 4, 25
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for round := range rounds {
				id := fmt.Sprint(worker, "-", round)
				send(t, e, paint, id)
				send(t, e, `{"type": "result", "id": %q}`, id)
				send(t, e, `{"type": "end"}`)
				send(t, e, `{"type": "answer", "id": %q, "approve": true, "belief": "wanted"}`, id)
			}
			e.Swap(policy)
		})
	}
	group.Wait()
	assert.Equal(t, []float64{workers * rounds, 0}, evidence(e, "wanted"))
	assert.Equal(t, evidence(e, "wanted"), storedEvidence(journal, "wanted"))
}
