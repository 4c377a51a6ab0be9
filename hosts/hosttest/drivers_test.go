//go:build hosts

package hosttest

import (
	"crypto/rand"
	"encoding/json"
	"net"
	"net/http"
	"path/filepath"
	"strconv"

	"github.com/stretchr/testify/require"
)

// A driver configures a host as its user would have, installs bdsl, starts the host on its dear model,
// and returns a way to prompt it.
type driver func(*world) (prompt func(text string))

func provider(w *world) object {
	price := func(input, output float64) object {
		return object{"input": input, "output": output, "cacheRead": 0, "cacheWrite": 0}
	}
	return object{"fake": object{"baseUrl": w.modelURL + "/v1", "api": "openai-completions", "apiKey": "dummy", "models": []object{
		{"id": "big", "name": "big", "cost": price(5, 25), "compat": w.compat},
		{"id": "small", "name": "small", "cost": price(1, 5), "compat": w.compat},
	}}}
}

func installPi(w *world) (program string) {
	w.env = append(w.env, "PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1")
	w.write(".pi/agent/models.json", mustJSON(object{"providers": provider(w)}))
	w.bdsl("install", "pi", "--routing")
	return filepath.Join(*modules, ".bin/pi")
}

func drivePi(w *world) func(string) {
	say := w.start(func(line []byte, say func(object)) {
		var message struct {
			Type, ID, Method string
			Options          []string
		}
		_ = json.Unmarshal(line, &message)
		if message.Type == "agent_settled" {
			w.idle <- struct{}{}
		} else if message.Type == "extension_ui_request" && message.Method == "select" {
			choices := map[bool]string{false: message.Options[0], true: message.Options[1]}
			say(object{"type": "extension_ui_response", "id": message.ID, "value": choices[w.ask(line)]})
		}
	}, *node, installPi(w), "--mode", "rpc", "--model", "fake/big")
	return func(text string) { say(object{"type": "prompt", "message": text}) }
}

func installClaudeCode(w *world) (program string) {
	w.env = append(w.env, "ANTHROPIC_BASE_URL="+w.modelURL, "ANTHROPIC_API_KEY=dummy-key", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1")
	w.write(".claude/settings.json", `{"permissions": {"allow": ["Bash", "Skill"], "defaultMode": "default"}}`)
	w.bdsl("install", "claude-code", "--routing")
	programs, _ := filepath.Glob(filepath.Join(*modules, "@anthropic-ai/claude-code-*/claude"))
	require.NotEmpty(w, programs)
	return programs[0]
}

func driveClaudeCode(w *world) func(string) {
	say := w.start(func(line []byte, say func(object)) {
		var message struct {
			Type    string
			ID      string `json:"request_id"`
			Request struct{ Input object }
		}
		switch _ = json.Unmarshal(line, &message); message.Type {
		case "result":
			w.idle <- struct{}{}
		case "control_request":
			answer := object{"behavior": "deny", "message": "No."}
			if w.ask(line) {
				answer = object{"behavior": "allow", "updatedInput": message.Request.Input}
			}
			say(object{"type": "control_response", "response": object{"subtype": "success", "request_id": message.ID, "response": answer}})
		}
	}, installClaudeCode(w), "-p", "--model", "opus", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--permission-prompt-tool", "stdio")
	return func(text string) { say(object{"type": "user", "message": object{"role": "user", "content": text}}) }
}

// driveOpenClaw goes through the gateway, since `openclaw agent` has nobody to ask.
func driveOpenClaw(w *world) func(string) {
	w.env = append(w.env, "OPENCLAW_OFFLINE=1", "OPENCLAW_NO_AUTO_UPDATE=1", "OPENCLAW_DISABLE_BONJOUR=1", "OPENCLAW_SKIP_CHANNELS=1")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(w, err)
	require.NoError(w, free.Close())
	port := free.Addr().(*net.TCPAddr).Port
	w.write(".openclaw/openclaw.json", mustJSON(object{
		"update":  object{"checkOnStart": false},
		"logging": object{"file": w.path("openclaw.log")},
		"browser": object{"enabled": false},
		"gateway": object{"mode": "local", "bind": "loopback", "port": port, "auth": object{"mode": "token", "token": "dummy-token"}},
		"agents": object{"defaults": object{
			"workspace": w.path("project"), "skipBootstrap": true, "model": object{"primary": "fake/big"}, "heartbeat": object{"every": "0m"},
		}},
		"models": object{"catalogRefresh": object{"enabled": false}, "providers": provider(w)},
	}))
	w.bdsl("install", "openclaw", "--routing")
	w.start(nil, *node, filepath.Join(*modules, ".bin/openclaw"), "gateway", "run")
	address := "127.0.0.1:" + strconv.Itoa(port)
	w.await("the gateway", func() bool {
		response, err := http.Get("http://" + address + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	operator, err := filepath.Abs("testdata/operator.js")
	require.NoError(w, err)
	say := w.start(func(line []byte, say func(object)) {
		var message struct {
			Event   string
			Payload struct{ ID, State string }
		}
		_ = json.Unmarshal(line, &message)
		if message.Event == "chat" && message.Payload.State == "final" {
			w.idle <- struct{}{}
		} else if message.Event == "plugin.approval.requested" {
			decisions := map[bool]string{false: "deny", true: "allow-once"}
			say(object{"method": "plugin.approval.resolve", "params": object{"id": message.Payload.ID, "decision": decisions[w.ask(line)]}})
		}
	}, *node, operator, filepath.Join(*modules, "openclaw"), "ws://"+address, "dummy-token")
	return func(text string) {
		say(object{"method": "chat.send", "params": object{"sessionKey": "agent:main:main", "message": text, "idempotencyKey": rand.Text()}})
	}
}
