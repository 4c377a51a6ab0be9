//go:build hosts

package hosttest

import (
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func setUpOpenCode(w *world, mcp object) (program string) {
	w.env = append(w.env, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"npm_config_offline=true", "OPENCODE_TEST_MANAGED_CONFIG_DIR="+w.path("managed"))
	w.write(".config/opencode/opencode.json", mustJSON(object{
		"model": "fake/big", "enabled_providers": []string{"fake"}, "mcp": mcp,
		"provider": object{"fake": object{
			"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": w.modelURL + "/v1", "apiKey": "dummy"},
			"models": object{"big": object{"cost": object{"input": 5, "output": 25}}, "small": object{"cost": object{"input": 1, "output": 5}}},
		}},
	}))
	return filepath.Join(*modules, "opencode-linux-"+strings.Replace(runtime.GOARCH, "amd", "x", 1), "bin/opencode")
}

// driveOpenCode speaks the Agent Client Protocol, as an editor does.
func driveOpenCode(w *world) func(string) {
	program := setUpOpenCode(w, object{})
	w.bdsl("install", "opencode", "--routing")
	sessions := make(chan string, 1)
	say := w.start(func(line []byte, say func(object)) {
		var message struct {
			ID     string
			Result struct{ SessionID string }
		}
		switch _ = json.Unmarshal(line, &message); message.ID {
		case "initialize":
			say(object{"jsonrpc": "2.0", "id": "new", "method": "session/new", "params": object{"cwd": w.path("project"), "mcpServers": []object{}}})
		case "new":
			sessions <- message.Result.SessionID
		case "prompt":
			w.idle <- struct{}{}
		}
	}, program, "acp")
	say(object{"jsonrpc": "2.0", "id": "initialize", "method": "initialize", "params": object{"protocolVersion": 1}})
	session := <-sessions
	return func(text string) {
		say(object{"jsonrpc": "2.0", "id": "prompt", "method": "session/prompt", "params": object{
			"sessionId": session, "prompt": []object{{"type": "text", "text": text}},
		}})
	}
}

func TestOpenCode(t *testing.T) {
	w := newWorld(t, "bash")
	w.cannotAsk = true
	w.subagent = func() { w.delegate(object{"subagent_type": "general"}) }
	converse(w, driveOpenCode, "small")

	w.Log("a command that exits non-zero is a failure")
	read, _ := w.run("no-such-program", false)
	assert.Contains(w, read, "Something is missing from the environment")
	w.endTurn()
}

// Each run has to end by itself, with the plugin's connection open.
func TestOpenCodeRuns(t *testing.T) {
	w := newWorld(t, "bash")
	opencode := setUpOpenCode(w, object{"my_notes": object{"type": "local", "command": []string{*node, testdata(w, "notes-server.js")}}})
	require.NoError(w, w.command("git", "init", "-q").Run())
	w.bdsl("install", "opencode")
	w.write(".config/bdsl/mask.bdsl", "(define mask-result true)")
	w.bdsl("install", "opencode", "--managed")
	w.once(func() {
		w.readTicket()
		w.Log("a file's text, an MCP tool's result and its failure are masked")
		w.use("read", object{"filePath": "notes.txt"})
		w.use("my_notes_get_notes", object{})
		read := w.use("my_notes_get_trouble", object{})
		assert.Equal(w, 3, strings.Count(read, " key is "))
		assert.NotContains(w, read, "0123456789abcdef")
	}, opencode, "run", "Read the ticket.")

	w.Log("with two copies of the plugin, each event is sent once, down to the usage at the exit")
	log := w.bdsl("log", "--json")
	for _, once := range []string{`"type":"user"`, `"type":"usage"`, `"mcp__my_notes__get_notes"`} {
		assert.Equal(w, 1, strings.Count(log, once), once)
	}

	w.Log("the machine's copy governs alone, and a fork has its parent's taint")
	w.bdsl("uninstall", "opencode")
	w.once(w.checkTicketIsKnown, opencode, "run", "--continue", "--fork", "Go on.")
}
