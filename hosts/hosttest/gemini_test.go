//go:build hosts

package hosttest

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func driveGemini(w *world) func(string) {
	w.env = append(w.env, "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+w.modelURL, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
	w.write(".gemini/settings.json", mustJSON(object{
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		"privacy":  object{"usageStatisticsEnabled": false},
		"general":  object{"enableAutoUpdate": false},
	}))
	w.bdsl("install", "gemini", "--routing")
	return w.headless(func(prompt string, resume bool) []string {
		line := []string{*node, filepath.Join(*modules, ".bin/gemini"), "-m", "gemini-2.5-pro", "--yolo", "-p", prompt}
		if resume {
			return append(line, "--resume", "latest")
		}
		return line
	})
}

func TestGemini(t *testing.T) {
	w := newWorld(t, "run_shell_command")
	w.cannotAsk = true
	w.subagent = func() {
		w.model.calls <- call{"invoke_agent", object{"agent_name": "generalist", "prompt": subagentsTask}}
		task, _ := w.next(false)
		assert.Equal(w, "gemini-2.5-pro", task.Model, "a subagent is not routed")
		w.checkTicketIsKnown()
		w.model.calls <- call{"complete_task", object{"result": object{"response": "It was stopped."}}}
		w.next(false)
	}
	converse(w, driveGemini, "gemini-2.5-flash-lite")

	w.Log("a command that exits non-zero is a failure")
	read, _ := w.run("no-such-program", false)
	assert.Contains(w, read, "Something is missing from the environment")

	w.Log("a file that is read can be masked too")
	w.write("project/tasks/1.output", "The key is TESTKEY-fedcba9876543210.")
	w.model.calls <- call{"read_file", object{"file_path": "tasks/1.output"}}
	next, _ := w.next(false)
	assert.Contains(w, string(next.Messages), "The key is")
	assert.NotContains(w, string(next.Messages), "fedcba9876543210")
	w.endTurn()
}
