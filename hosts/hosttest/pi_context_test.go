//go:build hosts

package hosttest

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The two example policies, as they are, choose what pi's model reads.
func TestPiContext(t *testing.T) {
	w := newWorld(t, "bash")
	require.NoError(w, os.Remove(w.path(".config/bdsl/test.bdsl")))
	for _, example := range []string{"rank-tools", "keep-at-compaction"} {
		text, err := os.ReadFile("../../examples/" + example + "/policy.bdsl")
		require.NoError(w, err)
		w.write(".config/bdsl/"+example+".bdsl", string(text))
	}
	w.write(".pi/agent/skills/toner/SKILL.md", "---\nname: toner\ndescription: Orders printer supplies\n---\nOrder them.\n")
	w.write(".pi/agent/skills/calendar/SKILL.md", "---\nname: calendar\ndescription: Books meetings\n---\nBook them.\n")
	w.write(".pi/agent/settings.json", `{"compaction": {"keepRecentTokens": 1}}`)
	w.write("project/long.txt", strings.Repeat("A long and dull line.\n", 1000))
	w.write("project/state.txt", "FIRST STATE")
	say := w.start(func(line []byte, _ func(object)) {
		var message struct{ Type, Command string }
		if _ = json.Unmarshal(line, &message); message.Type == "agent_settled" || message.Command == "compact" {
			w.idle <- struct{}{}
		}
	}, *node, installPi(w), "--mode", "rpc", "--model", "fake/big")
	prompt := func(text string) string {
		say(object{"type": "prompt", "message": text})
		next, _ := w.next(false)
		return string(next.Messages)
	}

	w.Log("only the skill that fits the prompt is offered")
	read := prompt("See about the toner.")
	assert.Contains(w, read, "Orders printer supplies")
	assert.NotContains(w, read, "Books meetings")

	w.run("cat ticket.txt", false)
	w.run("cat long.txt", false)
	w.run("cat state.txt", false)
	w.write("project/state.txt", "SECOND STATE")
	w.run("cat state.txt", false)
	w.endTurn()

	for range 2 {
		w.Log("small results outlast a compaction, as results; a large one and a superseded one do not")
		say(object{"type": "compact"})
		<-w.idle
		read = prompt("Go on.")
		assert.Contains(w, read, "compacted")
		assert.Regexp(w, `"role":"tool","content":"The printer is out of toner`, read)
		assert.Equal(w, 1, strings.Count(read, "SECOND STATE"))
		assert.NotContains(w, read, "FIRST STATE")
		assert.NotContains(w, read, "dull line")
		assert.Contains(w, read, "Orders printer supplies", "a skill stays once it is picked")
		w.endTurn()
	}
}
