// Package gemini installs bdsl into Gemini CLI, translates its hooks, and reads its transcripts.
package gemini

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Name is what users call this host.
const Name = "gemini"

const gate = "BeforeTool"

// A payload is what Gemini CLI gives a hook.
type payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Cwd        string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	Prompt     string `json:"prompt"`

	Request struct {
		Model    string    `json:"model"`
		Messages []message `json:"messages"`
	} `json:"llm_request"`

	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
	MCP   struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
	Response struct {
		Content parts `json:"llmContent"`
		Error   *struct {
			Message string `json:"message"`
		} `json:"error"`
	} `json:"tool_response"`
}

type message struct {
	Role    string `json:"role"`
	Content parts  `json:"content"`
}

type output struct {
	Warning  string   `json:"systemMessage,omitempty"`
	Decision string   `json:"decision,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event   string            `json:"hookEventName"`
	Advice  string            `json:"additionalContext,omitempty"`
	Request map[string]string `json:"llm_request,omitempty"`
}

// Answer returns what to print for a hook's payload.
func Answer(r *relay.Relay, input []byte) any {
	var p payload
	r.Decode(input, &p)
	p.Event = r.EventOr(p.Event, gate)
	p.Transcript = r.Transcript(p.Transcript)
	send := func(event wire.Event) relay.Reply {
		event.Session, event.Cwd, event.Root = p.Session, p.Cwd, p.Cwd
		return r.Send(&event)
	}

	var out output
	switch p.Event {
	case "BeforeAgent":
		send(wire.Event{Type: wire.User, Text: p.Prompt})
	case "BeforeModel":
		if route, ok := p.route(); ok {
			if model := send(route).Model; model != "" {
				out.Specific = specific{Event: p.Event, Request: map[string]string{"model": model}}
			}
		}
	case gate:
		// An ask hangs a headless run, which no payload tells from any other, and lifts a denial by Gemini's own policy.
		reply := send(wire.Event{Type: wire.Call, Tool: p.tool(), Input: p.Input, CannotAsk: true, AfterCompaction: justCompacted(p.Transcript)})
		var input any
		if reply.Action == wire.Block {
			out.Decision, out.Reason = "deny", reply.Reason
		} else if p.Tool == agentTool && json.Unmarshal(p.Input, &input) == nil {
			agent, task := taskIn(input)
			send(wire.Event{Type: wire.User, Origin: prompts.Subagent, Agent: agent, Text: task})
		}
	case "AfterTool":
		text, failed := p.result()
		encoded, _ := json.Marshal(text) // so that it is held to the limits
		reply := send(wire.Event{Type: wire.Result, Tool: p.tool(), Input: p.Input, Output: json.RawMessage(encoded), Error: failed})
		if reply.Output != nil {
			reply.Output = rewrap(fmt.Sprint(reply.Output))
			out.Decision, out.Reason = "deny", reply.InPlaceOfResult(failed)
		} else if reply.Advice != "" {
			out.Specific = specific{Event: p.Event, Advice: reply.Advice}
		}
	case "AfterAgent":
		if usage, found := turnUsage(p.Transcript); found {
			send(usage)
		}
	}
	out.Warning = r.Warning()
	return out
}

func (p *payload) tool() string {
	if p.MCP.Server != "" && p.MCP.Tool != "" {
		return relay.MCPName(p.MCP.Server, p.MCP.Tool)
	}
	return plainName(p.Tool)
}

// result returns all that the model may read of one. Of a tool that fails, that is the error's message.
func (p *payload) result() (text string, failed bool) {
	text, failed = unwrap(p.Tool, string(p.Response.Content))
	failure := p.Response.Error
	if failure != nil && !strings.Contains(text, failure.Message) {
		text += "\n" + failure.Message
	}
	return text, failed || failure != nil
}

// route is the same event for all the requests of one prompt, so that they get one model. A subagent's are left alone.
func (p *payload) route() (route wire.Event, ok bool) {
	messages := slices.DeleteFunc(p.Request.Messages, func(m message) bool { return m.Role != "user" })
	if len(messages) == 0 || !strings.HasPrefix(string(messages[0].Content), sessionContext) {
		return route, false
	}
	prompt := string(messages[len(messages)-1].Content)
	if _, own, found := strings.Cut(prompt, "</session_context>"); found {
		prompt = own
	}
	id := fmt.Sprintf("%d-%.8x", len(messages), sha256.Sum256([]byte(prompt)))
	return wire.Event{Type: wire.Route, ID: id, Prompt: prompt, Model: p.Request.Model}, true
}

// justCompacted reports whether a summary has been written since the last result. The hook for it comes before every request.
func justCompacted(path string) bool {
	for line := range transcript.LastLines(path, transcript.ShortTail) {
		row := decode(line)
		if row.isSummary() || slices.ContainsFunc(row.Calls, toolCall.ended) {
			return row.isSummary()
		}
	}
	return false
}

// turnUsage sums the requests since the last prompt.
func turnUsage(path string) (usage wire.Event, found bool) {
	usage.Type = wire.Usage
	compacting := false
	counted := map[string]bool{} // a row is written again at each change
	for line := range transcript.LastLines(path, transcript.LongTail) {
		row := decode(line)
		if row.Type == "user" && row.Content.Text() != "" && !compacting && !row.isSummary() {
			break
		}
		compacting = row.Patch.Removed != nil || compacting && !row.isSummary()
		if tokens := row.Tokens; tokens != nil && !counted[row.ID] {
			if counted[row.ID] = true; len(counted) == 1 {
				usage.ID, usage.Model = row.ID, row.Model
			}
			usage.InputTokens += max(0, tokens.Input-tokens.Cached)
			usage.OutputTokens += tokens.Output + tokens.Thoughts
			usage.CacheRead += tokens.Cached
		}
	}
	return usage, len(counted) > 0
}
