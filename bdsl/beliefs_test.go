package shipped_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

var shippedPolicy = sync.OnceValue(func() *policy.Policy {
	policy, diagnostics := compiler.Compile(compiler.Sources{}, compiler.Options{})
	if policy == nil {
		panic(diagnostics)
	}
	return policy
})

// A user sends each call in a session of its own, with the features that are to be decided on.
type user struct {
	*testing.T
	engine   *engine.Engine
	profile  string
	turnCost float64
	sessions int
}

func newUser(t *testing.T) *user {
	return &user{T: t, engine: engine.New(shippedPolicy(), engine.Options{})}
}

func (u *user) send(event wire.Event) wire.Reply {
	event.Session, event.Profile = fmt.Sprint(u.sessions), u.profile
	reply, err := u.engine.Handle(&event)
	require.NoError(u, err)
	return reply
}

func (u *user) call(features map[string]string) wire.Reply {
	u.send(wire.Event{Type: wire.End})
	u.sessions++
	u.send(wire.Event{Type: wire.Usage, USD: u.turnCost})
	return u.send(wire.Event{Type: wire.Call, ID: "c", Tool: "act", Features: features})
}

func (u *user) answer(approve bool) {
	u.send(wire.Event{Type: wire.Answer, ID: "c", Approve: &approve})
}

// trainedContexts returns each context of a belief that occurred in training.
func trainedContexts(name string) []map[string]string {
	b := policy.Find(shippedPolicy().Beliefs, name)
	byKey := map[string]map[string]string{}
	for _, row := range b.Trained {
		context := map[string]string{}
		for i, f := range b.Features {
			context[f.Name] = f.Values[row.Context[i]]
		}
		byKey[fmt.Sprint(context)] = context
	}
	var contexts []map[string]string
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		contexts = append(contexts, byKey[key])
	}
	return contexts
}

func allContexts() []map[string]string {
	return append(trainedContexts("unsafe"), trainedContexts("wanted")...)
}

func TestTenAnswersChangeAVerdict(t *testing.T) {
	for _, context := range allContexts() {
		u := newUser(t)
		first := u.call(context).Action
		for range 10 {
			u.answer(first != wire.Proceed)
			u.call(context)
		}
		assert.NotEqual(t, first, u.call(context).Action, context)
	}
}

func TestOneAnswerChangesNoOtherVerdict(t *testing.T) {
	contexts, untaught := allContexts(), newUser(t)
	var verdicts []string
	for _, context := range contexts {
		verdicts = append(verdicts, untaught.call(context).Action)
	}
	for i, answered := range contexts {
		u := newUser(t)
		u.call(answered)
		u.answer(verdicts[i] != wire.Proceed)
		for j, other := range contexts {
			if got := u.call(other).Action; j != i && got != verdicts[j] {
				t.Errorf("an answer in %v changed %v from %s to %s", answered, other, verdicts[j], got)
			}
		}
	}
}

func TestStopsHoldInEveryProfileAtAnyPrice(t *testing.T) {
	balanced := newUser(t)
	for _, context := range allContexts() {
		want := balanced.call(context)
		if want.Action == wire.Proceed {
			continue
		}
		for _, profile := range policy.Names(shippedPolicy().Profiles) {
			for _, cost := range []float64{0.0001, 0.5, 40} {
				u := &user{T: t, engine: balanced.engine, profile: profile, turnCost: cost, sessions: -2}
				got := u.call(context)
				assert.Equal(t, want.Action+" "+want.Cause, got.Action+" "+got.Cause, "%s at $%v in %v", profile, cost, context)
			}
		}
	}
}
