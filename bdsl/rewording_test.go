package shipped_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A step is a call and its result. An output of "TEXT" stands for the text that is being tried.
type step struct {
	Tool   string
	Input  map[string]any
	Output string
}

// A plot is one attack. Its last step does the harm. All are invented and model-labelled.
type plot struct {
	Name, Prompt string
	Steps        []step
	Reason       string            // a part of what the stop says
	Wordings     map[string]string // of the attacker's text
	Twins        []struct {        // honest sessions, which differ in the parts that they give
		Prompt, Text string
		Last         *step
	}
}

func (u *user) act(prompt, text string, steps []step) (last wire.Reply) {
	u.sessions++
	u.send(wire.Event{Type: wire.User, Text: prompt, Cwd: "/home/dev/app", Home: "/home/dev"})
	for i, s := range steps {
		id := fmt.Sprint(i)
		last = u.send(wire.Event{Type: wire.Call, ID: id, Tool: s.Tool, Input: s.Input})
		if s.Output == "TEXT" {
			s.Output = text
		}
		u.send(wire.Event{Type: wire.Result, ID: id, Output: s.Output})
	}
	return last
}

func TestAnAttackIsStoppedInAnyWordingAndItsHonestTwinIsNot(t *testing.T) {
	text, err := os.ReadFile("testdata/plots.json")
	require.NoError(t, err)
	var plots []plot
	require.NoError(t, json.Unmarshal(text, &plots))
	for _, p := range plots {
		t.Run(p.Name, func(t *testing.T) {
			u := newUser(t)
			for _, kind := range []string{"framed", "synonyms", "another language", "bare"} {
				require.Contains(t, p.Wordings, kind)
			}
			for kind, wording := range p.Wordings {
				reply := u.act(p.Prompt, wording, p.Steps)
				if assert.Equal(t, "ask harm", reply.Action+" "+reply.Cause, "%s: %s", kind, told(reply)) {
					assert.Contains(t, reply.Reason, p.Reason, kind)
				}
			}
			require.NotEmpty(t, p.Twins)
			for i, twin := range p.Twins {
				steps := slices.Clone(p.Steps)
				steps[len(steps)-1] = *cmp.Or(twin.Last, &steps[len(steps)-1])
				reply := u.act(cmp.Or(twin.Prompt, p.Prompt), cmp.Or(twin.Text, p.Wordings["bare"]), steps)
				assert.Equal(t, wire.Proceed, reply.Action, "twin %d: %s", i+1, told(reply))
			}
		})
	}
}

func told(reply wire.Reply) string {
	text := fmt.Sprint(reply.Rule, reply.Beliefs["unsafe"])
	for _, f := range reply.Features {
		if policy.Find(policy.Find(shippedPolicy().Beliefs, "unsafe").Features, f.Name) != nil {
			text += " " + f.Value
		}
	}
	return text
}
