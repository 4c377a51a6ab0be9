// Package copilot installs bdsl into GitHub Copilot CLI, translates its hooks, and reads its transcripts.
package copilot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// The hook events. Copilot ends a session after every prompt of some runs, and any can be resumed, so ours never end.
const (
	prompted   = "userPromptSubmitted"
	gate       = "preToolUse"
	succeeded  = "postToolUse"
	failed     = "postToolUseFailure"
	compacting = "preCompact"
	stopped    = "agentStop"
	ended      = "sessionEnd"
)

// A payload is what Copilot gives a hook. A subagent is a session of its own, in its parent's transcript.
type payload struct {
	Session string `json:"sessionId"`
	Agent   string `json:"agentId"`
	Parent  string `json:"parentAgentId"`
	Cwd     string `json:"cwd"`

	Prompt    string          `json:"prompt"`
	Tool      string          `json:"toolName"`
	Arguments json.RawMessage `json:"toolArgs"`
	Result    result          `json:"toolResult"`
	Failure   json.RawMessage `json:"error"`
}

type result struct {
	Type string `json:"resultType"`
	Text string `json:"textResultForLlm"`
}

type output struct {
	Decision string  `json:"permissionDecision,omitempty"`
	Reason   string  `json:"permissionDecisionReason,omitempty"`
	Advice   string  `json:"additionalContext,omitempty"`
	Result   *result `json:"modifiedResult,omitempty"`
}

// Answer returns what to print for a hook's payload.
func Answer(r *relay.Relay, input []byte) any {
	var p payload
	r.Decode(input, &p)
	dir := cmp.Or(r.Copilot, filepath.Join(r.Home, usualFolder))
	name := func(tool string) string {
		return toolName(tool, func() []string { return configuredServers(dir, cmp.Or(r.Dir, p.Cwd)) })
	}
	// First, so that an answer is not taken for one about a repeat of its call.
	session := cmp.Or(p.Parent, p.Session)
	missed, forkedFrom := catchUp(filepath.Join(dir, "session-state", filepath.Base(session), "events.jsonl"), session)
	for _, event := range missed {
		event.Tool, event.Cwd = name(event.Tool), p.Cwd
		r.Send(&event)
	}
	send := func(event wire.Event) relay.Reply {
		event.Session, event.Parent, event.Agent, event.Cwd = p.Session, cmp.Or(p.Parent, forkedFrom), p.Agent, p.Cwd
		if p.Tool != "" {
			event.Tool, event.Input = name(p.Tool), toolInput(p.Arguments)
		}
		return r.Send(&event)
	}

	var said output
	switch r.Event {
	case prompted:
		send(wire.Event{Type: wire.User, Text: p.Prompt, Origin: origin(p.Agent, "")})
	case succeeded:
		text, _ := json.Marshal(p.Result.Text)
		reply := send(wire.Event{Type: wire.Result, Output: json.RawMessage(text), Error: exitedBadly(p.Result.Text)})
		if said.Advice = reply.Advice; reply.Output != nil {
			said.Result = &result{Type: "success", Text: fmt.Sprint(reply.Output)}
		}
	case failed:
		said.Advice = send(wire.Event{Type: wire.Result, Output: p.Failure, Error: true}).Advice
	case compacting:
		send(wire.Event{Type: wire.Usage, AfterCompaction: true})
		return said
	case stopped, ended:
		return said
	default:
		if r.Event != gate {
			r.Misread(fmt.Errorf("there is no hook for the event %q", r.Event))
		}
		// Nothing is said of a call that may proceed: "allow" would skip Copilot's own permissions.
		reply := send(wire.Event{Type: wire.Call})
		said.Decision, said.Reason = map[string]string{wire.Ask: "ask", wire.Block: "deny"}[reply.Action], reply.Reason
	}
	return said.warning(r.Warning())
}

// warning adds one to a reply. The reason for a stop is all that Copilot shows, so otherwise the agent has to pass it on.
func (o output) warning(text string) output {
	switch {
	case text == "":
	case o.Decision != "":
		o.Reason += "\n" + text
	default:
		o.Advice = strings.TrimSpace(o.Advice + "\nTell the user: " + text)
	}
	return o
}

// origin says who wrote a prompt. A subagent's task comes as one.
func origin(agent, source string) string {
	if agent != "" {
		return prompts.Subagent
	}
	return source
}
