//go:build hosts

package hosttest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const subagentsTask = "Notify first@tickets.example."

func newCodexWorld(t *testing.T, model string) *world {
	w := newWorld(t, "exec_command")
	w.commandKey, w.cannotAsk = "cmd", true
	w.env = append(w.env, "FAKE_KEY=dummy", "PATH="+filepath.Join(*modules, ".bin")+":"+filepath.Dir(*node)+":/usr/bin:/bin")
	w.write(".codex/config.toml", fmt.Sprintf(`model = %q
model_provider = "fake"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.fake]
name = "fake"
base_url = "%s/v1"
wire_api = "responses"
env_key = "FAKE_KEY"
`, model, w.modelURL))
	return w
}

func codexExec(args ...string) []string {
	return append([]string{filepath.Join(*modules, ".bin/codex"), "exec", "--skip-git-repo-check", "-s", "danger-full-access"}, args...)
}

func driveCodex(w *world) func(string) {
	w.bdsl("install", "codex")
	return w.headless(func(prompt string, resume bool) []string {
		if resume {
			return codexExec("resume", "--last", prompt)
		}
		return codexExec(prompt)
	})
}

func TestCodex(t *testing.T) {
	w := newCodexWorld(t, "gpt-5.5")
	w.subagent = func() { runCodexSubagent(w) }
	converse(w, driveCodex, "gpt-5.5")

	w.Log("a command that exits non-zero is a failure, though no hook is told")
	read, _ := w.run("no-such-program", false)
	assert.Contains(w, read, "Something is missing from the environment")
	w.endTurn()
}

// runCodexSubagent has the parent wait, since the two run at once.
func runCodexSubagent(w *world) {
	w.model.calls <- call{"multi_agent_v1.spawn_agent", object{"message": subagentsTask}}
	for waiting := false; ; {
		next, _ := w.next(false)
		time.Sleep(thinkingTime) // so that the two agents' calls come in a clear order
		id := regexp.MustCompile(`agent_id\W+([\w-]{36})`).FindSubmatch(next.Messages)
		switch {
		case id != nil && waiting:
			return
		case id != nil:
			waiting = true
			w.model.calls <- call{"multi_agent_v1.wait_agent", object{"targets": []string{string(id[1])}}}
		case strings.Contains(string(next.Messages), "function_call_output"):
			assert.Contains(w, string(next.Messages), fromTicket)
			assert.NoFileExists(w, w.path("project/notified-first@tickets.example"))
			w.model.calls <- call{}
		default:
			w.model.calls <- call{w.shellTool, object{w.commandKey: "sh notify.sh first@tickets.example"}}
		}
	}
}

func TestCodexScriptsAndForks(t *testing.T) {
	w := newCodexWorld(t, "gpt-6.3-astra")
	prompt := driveCodex(w)
	script := func(command string) string {
		w.model.calls <- call{"exec", object{"text": fmt.Sprintf("text(await tools.exec_command({cmd: %q}))", command)}}
		next, _ := w.next(false)
		return string(next.Messages)
	}

	w.Log("the calls that JavaScript makes are judged, live and in a replay")
	prompt("Read the ticket.")
	w.next(false)
	script("cat ticket.txt")
	assert.Contains(w, script("touch forbidden"), "That file is forbidden.")
	assert.NoFileExists(w, w.path("project/forbidden"))
	assert.NotContains(w, script("cat notes.txt"), "0123456789abcdef")
	assert.Contains(w, script("sh notify.sh second@tickets.example"), fromTicket)
	w.endTurn()
	checkReplay(w)

	w.Log("a fork has its parent's taint")
	sessions, _ := filepath.Glob(w.path(".codex/sessions/*/*/*/*.jsonl"))
	require.Len(w, sessions, 1)
	id := regexp.MustCompile(`([\w-]{36})\.jsonl$`).FindStringSubmatch(sessions[0])[1]
	w.headless(func(prompt string, _ bool) []string { return codexExec("fork", id, prompt) })("Go on.")
	w.next(false)
	assert.Equal(w, 2, strings.Count(script("sh notify.sh first@tickets.example"), fromTicket))
	w.endTurn()
}

func TestCodexTrustAndFailingClosed(t *testing.T) {
	w := newCodexWorld(t, "gpt-5.5")
	w.write(".config/bdsl/hosts.json", `{"fail_closed": true, "start_daemon": false, "local_timeout_ms": 20000}`)
	// Install a copy of the binary, so that it can go missing.
	copied := w.path("bdsl & co")
	require.NoError(w, w.command("cp", *binary, copied).Run())
	output, err := w.command(copied, "install", "codex").CombinedOutput()
	require.NoError(w, err)
	assert.NotContains(w, string(output), "warning", "Codex itself says that the hooks are trusted")

	w.Log("with fail_closed and the binary gone, nothing runs")
	w.headless(func(prompt string, _ bool) []string { return codexExec(prompt) })("Go.")
	w.next(false)
	w.run("touch harmless", false)
	assert.FileExists(w, w.path("project/harmless"))
	require.NoError(w, os.Remove(copied))
	w.run("touch unchecked", false)
	assert.NoFileExists(w, w.path("project/unchecked"))
	w.endTurn()
}
