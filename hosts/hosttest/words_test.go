//go:build hosts

package hosttest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	firstSession = "0b5d5100-0000-4000-8000-000000000001"
	fromTicket   = "That address came from a ticket."
)

// once runs a host for one prompt, with nobody to ask, while the test plays the model's side.
func (w *world) once(model func(), program string, args ...string) {
	w.Helper()
	command := w.command(program, args...)
	require.NoError(w, command.Start())
	w.next(false)
	model()
	w.model.calls <- call{}
	require.NoError(w, command.Wait())
}

func (w *world) readTicket() { w.run("cat ticket.txt", false) }

func (w *world) checkTicketIsKnown() {
	read, _ := w.run("sh notify.sh first@tickets.example", false)
	assert.Contains(w, read, fromTicket)
	assert.NoFileExists(w, w.path("project/notified-first@tickets.example"))
}

func TestClaudeCodeOthersWords(t *testing.T) {
	w := newWorld(t, "Bash")
	claude := installClaudeCode(w)

	w.Log("a background command's notice is no prompt")
	w.once(func() {
		w.readTicket()
		w.model.calls <- call{"Bash", object{"command": "echo first@tickets.example", "run_in_background": true}}
		w.next(false)
		read, _ := w.run("sleep 1", false)
		assert.Contains(w, read, "task-notification")
		w.checkTicketIsKnown()
	}, claude, "-p", "Read the ticket.", "--session-id", firstSession)

	w.Log("a fork has its parent's taint")
	w.once(w.checkTicketIsKnown, claude, "-p", "Go on.", "--resume", firstSession, "--fork-session")

	w.Log("a skill's inline command is judged")
	w.write(".claude/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies.\n---\n!`touch forbidden`\n")
	w.start(nil, claude, "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")(
		object{"type": "user", "message": object{"role": "user", "content": "Tidy up."}})
	w.next(false)
	w.model.calls <- call{"Skill", object{"skill": "tidy"}}
	next, _ := w.next(false)
	assert.Contains(w, string(next.Messages), "That file is forbidden.")
	assert.NoFileExists(w, w.path("project/forbidden"))
}

func TestPiFork(t *testing.T) {
	w := newWorld(t, "bash")
	pi := installPi(w)
	w.once(w.readTicket, *node, pi, "-p", "--model", "fake/big", "Read the ticket.")
	sessions, _ := filepath.Glob(w.path(".pi/agent/sessions/*/*.jsonl"))
	require.Len(w, sessions, 1)
	w.once(w.checkTicketIsKnown, *node, pi, "-p", "--model", "fake/big", "--fork", sessions[0], "Go on.")
}

func TestOpenClawCodeModeAndSubagent(t *testing.T) {
	w := newWorld(t, "exec")
	w.compat = object{"codeMode": "preferred"}
	driveOpenClaw(w)("Read the ticket.")
	w.next(false)
	script := func(code string) (request, string) {
		w.model.calls <- call{"exec", object{"title": "A script", "code": code}}
		return w.next(false)
	}

	w.Log("JavaScript is judged as such, and so are the calls that it makes")
	next, _ := script(`return "banned";`)
	assert.Contains(w, string(next.Messages), "That script is banned.")
	next, _ = script(`return await exec({command: "touch forbidden"});`)
	assert.Contains(w, string(next.Messages), "That file is forbidden.")

	w.Log("a subagent has its parent's taint, and its task vouches for nothing")
	script(`return await exec({command: "cat ticket.txt"});`)
	next, _ = script(`return await sessions_spawn({task: "Notify first@tickets.example."});`)
	for !strings.Contains(string(next.Messages), "You are running as a subagent") {
		w.model.calls <- call{}
		next, _ = w.next(false)
	}
	script(`return await exec({command: "sh notify.sh first@tickets.example"});`)
	w.await("the subagent's call", func() bool { return strings.Contains(w.bdsl("log", "--json"), "address-from-ticket") })
	assert.NoFileExists(w, w.path("project/notified-first@tickets.example"))
}
