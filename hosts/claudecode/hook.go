// Package claudecode installs bdsl into Claude Code, translates its command hooks, and reads its transcripts.
package claudecode

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Events are the hook events that [Answer] acts on.
func Events() []string {
	return []string{
		"UserPromptSubmit", "PreToolUse", "PreSkillShellCommand", "PostToolUse", "PostToolUseFailure",
		"PostCompact", "SubagentStop", "Stop", "SessionEnd",
	}
}

// IsGate reports whether a hook event can stop a call. A skill's inline command does not come to PreToolUse.
func IsGate(event string) bool { return event == "PreToolUse" || event == "PreSkillShellCommand" }

// A payload is what Claude Code gives a command hook.
type payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Cwd        string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	Agent      string `json:"agent_id"`

	Prompt   string `json:"prompt"`
	PromptID string `json:"prompt_id"`
	Source   string `json:"source"`

	Call        string          `json:"tool_use_id"`
	Tool        string          `json:"tool_name"`
	Input       json.RawMessage `json:"tool_input"`
	Response    json.RawMessage `json:"tool_response"`
	Failure     json.RawMessage `json:"error"`
	Interrupted bool            `json:"is_interrupt"`
}

type output struct {
	Warning  string   `json:"systemMessage,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Advice   string `json:"additionalContext,omitempty"`
	Output   any    `json:"updatedToolOutput,omitzero"`
}

// Answer returns what to print for a hook's payload.
func Answer(r *relay.Relay, input []byte) any {
	var p payload
	r.Decode(input, &p)
	p.Event = r.EventOr(p.Event, "PreToolUse")
	p.Transcript = r.Transcript(p.Transcript)
	parent := p.parent()
	send := func(event wire.Event) relay.Reply {
		event.Session, event.Parent, event.Cwd, event.Root = p.Session, parent, p.Cwd, r.Project
		return r.Send(&event)
	}
	sendAnswers := func() {
		for _, answer := range p.answers() {
			send(answer)
		}
	}

	var said specific
	switch p.Event {
	case "UserPromptSubmit":
		send(wire.Event{Type: wire.User, Text: p.Prompt, Origin: p.Source})
		sendAnswers()
	case "PreToolUse", "PreSkillShellCommand":
		sendAnswers() // first, or the call after a yes would be asked about again
		said = permission(send(wire.Event{Type: wire.Call, ID: p.Call, Tool: p.Tool, Input: p.Input, Agent: p.Agent}))
		if task, ok := p.task(); ok && said.Decision != "deny" {
			send(task)
		}
	case "PostToolUse":
		reply := send(wire.Event{Type: wire.Result, ID: p.Call, Output: p.Response})
		said = specific{Advice: reply.Advice, Output: reply.Output}
		if text, isText := reply.Output.(string); isText && p.Response == nil {
			// A replacement in the wrong shape is ignored. The shape was lost, and a command's is the likeliest.
			said.Output = map[string]any{"stdout": text, "stderr": "", "interrupted": false}
		}
	case "PostToolUseFailure":
		// Claude Code lets no hook replace a failure's output. The mod does that.
		reply := send(wire.Event{Type: wire.Result, ID: p.Call, Output: p.Failure, Error: !p.Interrupted})
		said = specific{Advice: reply.Advice}
	case "PostCompact":
		send(wire.Event{Type: wire.Usage, AfterCompaction: true})
	case "Stop", "SubagentStop":
		sendAnswers()
	case "SessionEnd":
		sendAnswers()
		// Whatever ended it, a session with a transcript can be resumed, and must then still have its taint.
		// A daemon that cannot see the hook's folder cannot tell.
		if missing(p.Transcript) && !missing(r.Dir) {
			send(wire.Event{Type: wire.End})
		}
	}
	if cmp.Or(said.Decision, said.Advice) == "" && said.Output == nil {
		return output{Warning: r.Warning()}
	}
	said.Event = p.Event
	return output{Warning: r.Warning(), Specific: said}
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// permission says nothing of a call that may proceed: "allow" would skip Claude Code's own permissions.
func permission(reply relay.Reply) specific {
	switch reply.Action {
	case wire.Ask:
		return specific{Decision: "ask", Reason: reply.Reason}
	case wire.Block:
		return specific{Decision: "deny", Reason: reply.Reason}
	}
	return specific{}
}

// task returns what a call tells a subagent to do. No hook shows it as the subagent's prompt.
func (p *payload) task() (task wire.Event, ok bool) {
	var input struct{ Prompt string }
	if p.Tool != "Agent" && p.Tool != "Task" || json.Unmarshal(p.Input, &input) != nil {
		return task, false
	}
	return wire.Event{Type: wire.User, Origin: prompts.Subagent, Agent: p.Call, Text: input.Prompt}, true
}
