// Package cursor installs bdsl into Cursor, translates its hooks, and reads its transcripts.
//
// One call may come several times: to the general hook, to the one for its kind, and to Claude Code's hook,
// which Cursor also runs. Each is translated into the same event, so the engine decides it once.
package cursor

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/skim"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Name is what users call this host.
const Name = "cursor"

// The events that can stop a call.
const (
	beforeTool  = "preToolUse"
	beforeShell = "beforeShellExecution"
	beforeMCP   = "beforeMCPExecution"
	beforeRead  = "beforeReadFile"
)

func isGate(event string) bool {
	return event == beforeTool || event == beforeShell || event == beforeMCP || event == beforeRead
}

// A payload is what Cursor gives a hook.
type payload struct {
	Event        string   `json:"hook_event_name"`
	Conversation string   `json:"conversation_id"`
	Session      string   `json:"session_id"`
	Roots        []string `json:"workspace_roots"`
	Cwd          string   `json:"cwd"`
	Model        string   `json:"model"`
	Prompt       string   `json:"prompt"`

	Agent    string `json:"parent_tool_call_id"` // the call that started the subagent whose event this is
	Subagent string `json:"subagent_id"`
	Parent   string `json:"parent_conversation_id"`
	Task     string `json:"task"`

	Call    string          `json:"tool_use_id"`
	Tool    string          `json:"tool_name"`
	Input   json.RawMessage `json:"tool_input"`
	Server  string          `json:"mcp_server_name"`
	Command string          `json:"command"`
	File    string          `json:"file_path"`
	Content json.RawMessage `json:"content"`

	Output      json.RawMessage `json:"tool_output"`
	Error       json.RawMessage `json:"error_message"`
	Failure     string          `json:"failure_type"`
	Interrupted bool            `json:"is_interrupt"`

	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	CacheRead    int `json:"cache_read_tokens"`
	CacheWrite   int `json:"cache_write_tokens"`
}

type output struct {
	Permission string `json:"permission,omitempty"` // never "allow", which is for Cursor's own permissions to say
	ToUser     string `json:"user_message,omitempty"`
	ToAgent    string `json:"agent_message,omitempty"`
	Advice     string `json:"additional_context,omitempty"`
	Output     any    `json:"updated_mcp_tool_output,omitzero"`
}

// Wrote reports whether a payload for Claude Code's hook is Cursor's, whose events start in lower case.
func Wrote(input []byte) bool {
	if !bytes.Contains(input, []byte(`"conversation_id"`)) && !bytes.Contains(input, []byte(`"cursor_version"`)) {
		return false
	}
	var p payload
	_ = json.Unmarshal(skim.Scalars(bytes.NewReader(input)), &p)
	return p.Event != "" && unicode.IsLower(rune(p.Event[0]))
}

// A hook is one payload on its way.
type hook struct {
	payload
	relay *relay.Relay
	own   bool // Cursor's own hooks are installed, so the events for each kind of call will come
}

// Answer returns what to print for a hook's payload.
func Answer(r *relay.Relay, input []byte) any {
	h := &hook{relay: r, own: r.Format == Name}
	if r.Host, r.Masks = Name, Transcripts.Masks; !h.own && installed(r.Home) {
		h.own = true
		r.TakeSettings(Name, []string{Name})
	}
	r.Decode(input, &h.payload)
	h.Event = r.EventOr(h.Event, beforeTool)
	out := h.answer(input)
	out.ToUser = strings.TrimSpace(out.ToUser + "\n" + r.Warning())
	return out
}

func (h *hook) answer(input []byte) output {
	// What has no id of its own still counts once.
	id := func() string { return fmt.Sprintf("%.12x", sha256.Sum256(input)) }
	switch h.Event {
	case "beforeSubmitPrompt":
		prompt := wire.Event{Type: wire.User, ID: id(), Text: h.Prompt}
		if h.Agent != "" {
			prompt.Origin = prompts.Subagent
		}
		h.send(prompt)
	case beforeTool, beforeShell, beforeMCP, beforeRead:
		return h.call()
	case "postToolUse":
		return h.result()
	case "postToolUseFailure":
		if h.Failure != "permission_denied" { // or it never ran
			return output{Advice: h.send(wire.Event{Type: wire.Result, ID: h.Call, Output: h.Error, Error: !h.Interrupted}).Advice}
		}
	case "preCompact":
		h.send(wire.Event{Type: wire.Usage, AfterCompaction: true})
	case "subagentStart":
		parent := cmp.Or(h.Parent, h.Conversation)
		h.Conversation, h.Agent = h.Subagent, h.Subagent
		h.send(wire.Event{Type: wire.User, Parent: parent, Origin: prompts.Subagent, Text: h.Task})
	case "stop":
		h.send(wire.Event{
			Type: wire.Usage, ID: id(), Model: h.Model, InputTokens: max(0, h.InputTokens-h.CacheRead-h.CacheWrite),
			OutputTokens: h.OutputTokens, CacheRead: h.CacheRead, CacheWrite: h.CacheWrite,
		})
	}
	return output{}
}

func (h *hook) send(event wire.Event) relay.Reply {
	if len(h.Roots) > 0 {
		event.Root = h.Roots[0]
	}
	event.Session, event.Agent, event.Cwd = cmp.Or(h.Conversation, h.Session), h.Agent, cmp.Or(event.Cwd, h.Cwd, event.Root)
	return h.relay.Send(&event)
}
