// Package codex installs bdsl into Codex, translates its hooks, and reads its transcripts.
package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Name is what users call this host.
const Name = "codex"

const gate = "PreToolUse"

// A payload is what Codex gives a hook.
type payload struct {
	Event           string `json:"hook_event_name"`
	Session         string `json:"session_id"`
	Turn            string `json:"turn_id"`
	Cwd             string `json:"cwd"`
	Workspace       string `json:"workspace_cwd"`
	Transcript      string `json:"transcript_path"`
	Agent           string `json:"agent_id"`
	AgentTranscript string `json:"agent_transcript_path"`
	Prompt          string `json:"prompt"`

	Call     string          `json:"tool_use_id"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
}

type output struct {
	Warning  string   `json:"systemMessage,omitempty"`
	Decision string   `json:"decision,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Advice   string `json:"additionalContext,omitempty"`
}

// Answer returns what to print for a hook's payload.
func Answer(r *relay.Relay, input []byte) any {
	var p payload
	r.Decode(input, &p)
	p.Event = r.EventOr(p.Event, gate)
	p.Transcript = r.Transcript(cmp.Or(p.AgentTranscript, p.Transcript))
	send := func(event wire.Event) relay.Reply {
		event.Session, event.Agent, event.Cwd, event.Root = p.Session, p.Agent, p.Cwd, p.root()
		return r.Send(&event)
	}

	var out output
	switch p.Event {
	case "UserPromptSubmit":
		send(p.prompt())
	case gate:
		// Codex takes "ask" for a hook's failure, and runs the call.
		reply := send(wire.Event{Type: wire.Call, ID: p.Call, Tool: plainName(p.Tool), Input: p.Input, CannotAsk: true})
		if reply.Action == wire.Block {
			out.Specific = specific{Event: gate, Decision: "deny", Reason: reply.Reason}
		}
	case "PostToolUse":
		failed := p.failed()
		if reply := send(wire.Event{Type: wire.Result, ID: p.Call, Output: p.Response, Error: failed}); reply.Output != nil {
			out.Decision, out.Reason = "block", reply.InPlaceOfResult(failed)
		} else if reply.Advice != "" {
			out.Specific = specific{Event: p.Event, Advice: reply.Advice}
		}
	case "PostCompact":
		send(wire.Event{Type: wire.Usage, AfterCompaction: true})
	case "Stop", "SubagentStop":
		if usage, found := p.usage(); found {
			send(usage)
		}
	}
	out.Warning = r.Warning()
	return out
}

// root is known at the user's prompts. A call's folder is whichever the model chose.
func (p *payload) root() string {
	if p.Workspace == "" && p.Event == "UserPromptSubmit" && p.Agent == "" {
		return p.Cwd
	}
	return p.Workspace
}

func (p *payload) prompt() wire.Event {
	if p.Agent != "" {
		return wire.Event{Type: wire.User, Text: p.Prompt, Origin: prompts.Subagent}
	}
	return wire.Event{Type: wire.User, Text: p.Prompt, Parent: headerOf(p.Transcript).ForkedFrom}
}

// plainName drops the namespace that hooks run together with the name of a tool for subagents.
func plainName(tool string) string {
	if name, namespaced := strings.CutPrefix(tool, "multi_agent_v"); namespaced {
		return strings.TrimLeft(name, "0123456789")
	}
	return tool
}

// failed looks in the transcript for a command's exit code, which no hook is given.
func (p *payload) failed() bool {
	if p.Tool != shellTool {
		var text string
		var mcp struct{ IsError bool }
		if json.Unmarshal(p.Response, &text) == nil {
			_, failed := unwrap(text)
			return failed
		}
		return json.Unmarshal(p.Response, &mcp) == nil && mcp.IsError
	}
	const copies = 4 // of the output, in the row
	for line := range transcript.LastLines(p.Transcript, transcript.ShortTail+copies*int64(len(p.Response))) {
		if item := decodeIf(line, p.Call).Item; item.ID == p.Call && item.Status != "" {
			return item.failed()
		}
	}
	return false
}

// usage returns the turn's totals so far, which the transcript has after each request.
func (p *payload) usage() (usage wire.Event, found bool) {
	for line := range transcript.LastLines(p.Transcript, transcript.LongTail) {
		if row := decodeIf(line, `"token_usage_record"`); row.Tokens != nil {
			return wire.Event{
				Type: wire.Usage, ID: row.Turn, Model: row.Model, InputTokens: max(0, row.Tokens.Input-row.Tokens.CacheRead-row.Tokens.CacheWrite),
				OutputTokens: row.Tokens.Output, CacheRead: row.Tokens.CacheRead, CacheWrite: row.Tokens.CacheWrite,
			}, true
		}
	}
	return usage, false
}

// decodeIf returns the content of a transcript's line, if that holds some text and can be read.
func decodeIf(line []byte, text string) content {
	var row ownFields
	if !bytes.Contains(line, []byte(text)) || transcript.Decode(line, &row) != nil {
		return content{}
	}
	return row.Payload
}

func headerOf(path string) content { return decodeIf(transcript.FirstLine(path), `"session_meta"`) }
