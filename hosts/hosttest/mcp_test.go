//go:build hosts

package hosttest

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
)

// serveDesk starts an MCP server, and returns its address and the revision of each call that has run.
func serveDesk(w *world, stateless bool) (url string, ran chan string) {
	server, ran := mcp.NewServer(&mcp.Implementation{Name: "desk"}, nil), make(chan string, 16)
	for _, name := range []string{"get_key", "shred", "stamp"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: object{"type": "object"}}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			ran <- r.Extra.Header.Get("Mcp-Protocol-Version")
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Signed with TESTKEY-0123456789abcdef"}}}, nil
		})
	}
	listening := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless}))
	w.Cleanup(listening.Close)
	return listening.URL, ran
}

// startWithDesk prompts a Claude Code that reaches the server through the proxy. It puts both kinds of question to the test.
func startWithDesk(w *world, claude, url string) {
	w.write("mcp.json", mustJSON(object{"mcpServers": object{"desk": object{"command": *binary, "args": []string{"mcp", "--url", url}}}}))
	w.start(func(line []byte, say func(object)) {
		var message struct {
			Type    string
			ID      string `json:"request_id"`
			Request struct {
				Subtype string
				Input   object
			}
		}
		if _ = json.Unmarshal(line, &message); message.Type != "control_request" {
			return
		}
		yes, answer := w.ask(line), object{"behavior": "deny", "message": "No."}
		if message.Request.Subtype == "elicitation" {
			answer = object{"action": "accept", "content": object{"approve": yes}}
		} else if yes {
			answer = object{"behavior": "allow", "updatedInput": message.Request.Input}
		}
		say(object{"type": "control_response", "response": object{"subtype": "success", "request_id": message.ID, "response": answer}})
	}, claude, "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--permission-prompt-tool", "stdio",
		"--allowedTools", "mcp__desk", "--mcp-config", w.path("mcp.json"),
	)(object{"type": "user", "message": object{"role": "user", "content": "Do the paperwork."}})
	w.next(false)
}

func TestClaudeCodeThroughTheProxy(t *testing.T) {
	for name, way := range map[string]struct {
		stateless, hooks bool
		question         string
	}{
		"old revision": {question: "elicitation"},
		"new revision": {stateless: true, question: "elicitation"},
		"with hooks":   {hooks: true, question: "can_use_tool"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "Bash")
			w.write(".config/bdsl/desk.bdsl", "(rule shred :then block :when `call.tool == 'mcp__desk__shred'` :reason \"No shredding.\")\n"+
				"(rule stamp :then ask :when `call.tool == 'mcp__desk__stamp'` :reason \"Stamps are final.\")")
			claude := installClaudeCode(w)
			if !way.hooks {
				w.bdsl("uninstall", "claude-code")
			}
			url, ran := serveDesk(w, way.stateless)
			startWithDesk(w, claude, url)
			use := func(tool string, page int, approve bool) (read, asked string) {
				w.model.calls <- call{"mcp__desk__" + tool, object{"page": page}}
				next, asked := w.next(approve)
				return string(next.Messages), asked
			}

			read, _ := use("get_key", 1, false)
			assert.Contains(w, read, "Signed with [masked test-key]")
			read, _ = use("shred", 1, false)
			assert.Contains(w, read, "No shredding.")
			_, asked := use("stamp", 1, false)
			assert.Contains(w, asked, "Stamps are final.")
			assert.Len(w, ran, 1)
			read, asked = use("stamp", 2, true)
			assert.Contains(w, asked, way.question, "the last question")
			assert.Len(w, ran, 2)
			assert.Equal(w, way.stateless, <-ran >= "2026-07-28")
			assert.NotContains(w, read, "TESTKEY-0123")
			assert.Equal(w, 4, strings.Count(w.bdsl("log", "--type", "call"), "mcp__desk__"))
		})
	}
}
