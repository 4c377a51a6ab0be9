package report

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// randomRecord draws on so few sessions and ids that ids are used again, and feedback comes long after its call.
func randomRecord(random *rand.Rand, minute int) *engine.Record {
	r := &engine.Record{Time: noon.Add(time.Duration(minute+random.IntN(3)) * time.Minute)}
	e, reply := &r.Event, &r.Reply
	e.Type = oneOf(random, wire.User, wire.Call, wire.Call, wire.Result, wire.Answer, wire.Allow, wire.Route, wire.Outcome, wire.Usage, wire.Decide, wire.End)
	e.Session = fmt.Sprint("session-", random.IntN(10+minute/500))
	e.ID = oneOf(random, fmt.Sprint(random.IntN(50)), fmt.Sprint("toolu_000", random.IntN(50)), "", e.Session)
	e.Shadow = random.IntN(4) == 0
	actions, rules, models := []string{wire.Proceed, wire.Ask, wire.Block}, []string{"", "a", "b"}, []string{"", "big", "small"}
	switch e.Type {
	case wire.Call, wire.Decide:
		e.Tool, e.Decision, e.Input = oneOf(random, "Bash", "Read"), oneOf(random, "gate", "merge"), "ls"
		reply.Action, reply.Cause, reply.Rule = oneOf(random, actions...), oneOf(random, "rule", "waste"), oneOf(random, rules...)
		verdict := &wire.Verdict{Action: oneOf(random, actions...), Rule: oneOf(random, rules...), Reason: "Because."}
		reply.Would, reply.Managed = oneOf(random, nil, nil, verdict), oneOf(random, nil, nil, verdict)
	case wire.Answer, wire.Allow, wire.Outcome:
		e.Approve, e.Correct = oneOf(random, nil, new(true), new(false)), oneOf(random, nil, new(true), new(false))
		e.Withdraw, e.Model = random.IntN(5) == 0, oneOf(random, models...)
	case wire.Route:
		e.Model, reply.Model = oneOf(random, models...), oneOf(random, models...)
		for i, model := range models[1:] {
			price := &wire.Price{Input: 3 / float64(i+1), Output: 15 / float64(i+1), CacheRead: 0.3 * float64(i), CacheWrite: float64(i)}
			e.Models = append(e.Models, wire.Candidate{Model: model, Price: oneOf(random, nil, price), Cost: new(0.1 * float64(i))})
		}
	case wire.Usage:
		e.Model, e.USD = oneOf(random, models...), oneOf(random, 0, random.Float64())
		e.InputTokens, e.OutputTokens, e.CacheRead, e.CacheWrite = random.IntN(1e5), random.IntN(1e4), random.IntN(1e6), random.IntN(2)
	}
	return r
}

func TestOutlinesGiveWhatAScanGives(t *testing.T) {
	dir, random, minute := t.TempDir(), rand.New(rand.NewPCG(18, 1)), 0
	s, err := store.Open(dir)
	require.NoError(t, err)
	defer s.Close()
	grow := func(records int) {
		for range records {
			minute++
			require.NoError(t, s.Append(randomRecord(random, minute)))
		}
	}
	agree := func(when string) {
		since := noon.Add(time.Duration(random.IntN(minute)) * time.Minute)
		for _, f := range []store.Filter{{}, {Since: since}, {Session: "session-3"}} {
			want, err := Read(s.Records(f), waste)
			require.NoError(t, err)
			got, err := Read(s.Outlines(f), waste)
			require.NoError(t, err)
			assert.Equal(t, want, got, "%s: %+v", when, f)
		}
	}
	grow(1000)
	agree("at first")
	grow(1000)
	agree("with later feedback")
	require.NoError(t, s.Expire(t.Context(), noon.Add(300*time.Minute)))
	agree("after expiry")
}
