package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

func TestAnAnswerCountsOnceAfterItIsForgotten(t *testing.T) {
	policy, found := compiler.Compile(compiler.Sources{}, compiler.Options{})
	require.NotNil(t, policy, found.String())
	for name, approve := range map[string]bool{"repeated": false, "changed": true} {
		t.Run(name, func(t *testing.T) {
			s := open(t, t.TempDir())
			e := engine.New(policy, engine.Options{Journal: s, Archive: s})
			handle := func(e *engine.Engine, event wire.Event) wire.Reply {
				reply, err := e.Handle(&event)
				require.NoError(t, err)
				return reply
			}
			call := func(session string) wire.Event {
				return wire.Event{Type: wire.Call, Session: session, ID: "a", Cwd: "/p", Tool: "Bash", Input: map[string]any{"command": "fly deploy"}}
			}
			handle(e, call("s"))
			handle(e, wire.Event{Type: wire.Answer, Session: "s", ID: "a", Approve: new(false)})
			_, err := s.Forget(e, engine.Forgetting{All: true})
			require.NoError(t, err)
			handle(e, wire.Event{Type: wire.Answer, Session: "s", ID: "a", Approve: &approve})

			tallies, err := s.Tallies()
			require.NoError(t, err)
			restarted := engine.New(policy, engine.Options{Journal: s, Archive: s})
			restarted.Learn(tallies)
			assert.InDeltaMapValues(t, handle(restarted, call("t")).Beliefs, handle(e, call("u")).Beliefs, 1e-9)
		})
	}
}
