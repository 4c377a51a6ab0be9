//go:build hosts

package hosttest

import (
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func installCopilot(w *world) (program string) {
	w.env = append(w.env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
		"COPILOT_PROVIDER_BASE_URL="+w.modelURL+"/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=small")
	w.bdsl("install", "copilot")
	programs, _ := filepath.Glob(filepath.Join(*modules, "@github/copilot-*/copilot"))
	require.NotEmpty(w, programs)
	return programs[0]
}

func testdata(w *world, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name))
	require.NoError(w, err)
	return path
}

// serveCopilot goes through the server that Copilot's SDK uses, since -p has nobody to ask.
// It returns a way to make a request, and to wait for the result.
func serveCopilot(w *world) (request func(method string, params object) object) {
	results := make(chan object, 1)
	say := w.start(func(line []byte, say func(object)) {
		var message struct {
			ID     string
			Result object
			Params struct {
				SessionID string
				Event     struct {
					Type, AgentID string
					Data          struct {
						RequestID         string
						PermissionRequest struct{ Kind string }
					}
				}
			}
		}
		_ = json.Unmarshal(line, &message)
		switch event := message.Params.Event; {
		case message.ID == "awaited":
			results <- message.Result
		case event.Type == "session.idle":
			w.idle <- struct{}{}
		case event.Type == "permission.requested":
			params := object{"sessionId": message.Params.SessionID, "requestId": event.Data.RequestID, "result": object{"kind": "approve-once"}}
			if event.Data.PermissionRequest.Kind == "hook" && event.AgentID != "" {
				params["result"] = object{"kind": "user-not-available"} // which is no answer
			} else if event.Data.PermissionRequest.Kind == "hook" {
				params["decisionContext"] = object{"outcome": "prompted_user", "source": "human_response", "surface": "sdk"}
				if !w.ask(line) {
					params["result"] = object{"kind": "reject", "feedback": "No."}
				}
			}
			say(object{"jsonrpc": "2.0", "id": rand.Text(), "method": "session.permissions.handlePendingPermissionRequest", "params": params})
		}
	}, *node, testdata(w, "frames.js"), installCopilot(w), "--headless", "--stdio", "--no-auto-login")
	return func(method string, params object) object {
		say(object{"jsonrpc": "2.0", "id": "awaited", "method": method, "params": params})
		result := <-results
		require.NotNil(w, result, method)
		return result
	}
}

func copilotSession(w *world, id any) object {
	return object{
		"sessionId": id, "workingDirectory": w.path("project"), "requestPermission": true, "enableFileHooks": true, "enableConfigDiscovery": true,
		"model": "small", "streaming": true, "provider": object{"type": "openai", "baseUrl": w.modelURL + "/v1", "apiKey": "dummy"},
	}
}

func driveCopilot(w *world) func(string) {
	request := serveCopilot(w)
	request("session.create", copilotSession(w, firstSession))
	return func(text string) { request("session.send", object{"sessionId": firstSession, "prompt": text}) }
}

// use has the model call a tool, and returns the conversation as the model then reads it.
func (w *world) use(tool string, input object) string {
	w.Helper()
	w.model.calls <- call{tool, input}
	next, _ := w.next(false)
	return string(next.Messages)
}

// delegate has the model hand a task to a subagent, which is a session of its own.
func (w *world) delegate(input object) {
	input["prompt"], input["description"] = subagentsTask, "Notify"
	w.use("task", input)
	w.checkTicketIsKnown()
	w.use("", nil)
}

func TestCopilot(t *testing.T) {
	w := newWorld(t, "bash")
	w.subagent = func() { w.delegate(object{"agent_type": "general-purpose", "name": "helper", "mode": "sync"}) }
	converse(w, driveCopilot, "small")

	w.Log("a command that exits non-zero is a failure")
	read, _ := w.run("no-such-program", false)
	assert.Contains(w, read, "Something is missing from the environment")
	w.endTurn()
}

func TestCopilotFork(t *testing.T) {
	w := newWorld(t, "bash")
	request := serveCopilot(w)
	request("session.create", copilotSession(w, firstSession))
	request("session.send", object{"sessionId": firstSession, "prompt": "Read the ticket."})
	w.next(false)
	w.readTicket()
	w.endTurn()
	fork := request("sessions.fork", object{"sessionId": firstSession})["sessionId"]
	request("session.resume", copilotSession(w, fork))
	request("session.send", object{"sessionId": fork, "prompt": "Go on."})
	w.next(false)
	_, asked := w.run("sh notify.sh first@tickets.example", false)
	assert.Contains(w, asked, fromTicket)
	w.endTurn()
}

func TestCopilotUnattended(t *testing.T) {
	w := newWorld(t, "bash")
	copilot := installCopilot(w)
	w.write(".config/bdsl/mask.bdsl", "(define mask-result true)")
	w.write(".copilot/mcp-config.json", mustJSON(object{"mcpServers": object{
		"my-notes": object{"type": "local", "command": *node, "args": []string{testdata(w, "notes-server.js")}, "tools": []string{"*"}},
	}}))
	w.once(func() {
		w.Log("an ask that nobody can answer stops the call")
		w.readTicket()
		w.checkTicketIsKnown()

		w.Log("a file's text and an MCP tool's result are masked")
		w.use("view", object{"path": w.path("project/notes.txt")})
		read := w.use("my-notes-get_notes", object{})
		assert.Equal(w, 2, strings.Count(read, " key is "))
		assert.NotContains(w, read, "0123456789abcdef")

		w.Log("the agent is told of a policy that does not load, to pass on")
		w.write(".config/bdsl/broken.bdsl", "(")
		w.await("the reload", func() bool { return w.command(*binary, "doctor").Run() != nil })
		w.run("sleep 1", false)
		read, _ = w.run("true", false)
		assert.Equal(w, 1, strings.Count(read, "Tell the user: bdsl: "))
	}, copilot, "-p", "Read the ticket.", "--allow-all")
	assert.NotContains(w, w.bdsl("log", "--evidence"), `"wanted"`)
	assert.Contains(w, w.bdsl("log", "--json"), `"mcp__my-notes__get_notes"`)
}
