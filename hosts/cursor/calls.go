package cursor

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

const (
	shellTool = "Shell"
	readTool  = "Read"
	mcpPrefix = "MCP:" // before a tool's name, where its server's is not given
)

func mcpTool(server, tool string) string { return relay.MCPName(cmp.Or(server, "unknown"), tool) }

func (h *hook) call() output {
	// Only the event for MCP names the server.
	if h.Event == beforeTool && h.own && strings.HasPrefix(h.Tool, mcpPrefix) {
		return output{}
	}
	call := h.translate()
	// Only the event for the shell acts on an ask. Any other runs the call.
	call.Type, call.ID, call.Echoed, call.CannotAsk = wire.Call, h.Call, true, call.Tool != shellTool || !h.own
	switch reply := h.send(call); reply.Action {
	case wire.Ask:
		return output{Permission: "ask", ToUser: reply.Reason}
	case wire.Block:
		return deny(reply.Reason)
	}
	// No later event has a file's text, and none could replace it.
	if h.Event == beforeRead && h.send(wire.Event{Type: wire.Result, ID: h.Call, Output: h.Content}).Output != nil {
		return deny("bdsl: This file holds a secret or could not be checked, and cannot be masked here; ask the user for what you need from it.")
	}
	return output{}
}

func deny(reason string) output { return output{Permission: "deny", ToUser: reason, ToAgent: reason} }

// translate keeps of a command or a read only what all of its events have.
func (h *hook) translate() wire.Event {
	var input struct {
		Command, Cwd string
		File         string `json:"file_path"`
	}
	_ = json.Unmarshal(h.Input, &input) // any other shape is sent as it is
	switch command, file := cmp.Or(input.Command, h.Command), cmp.Or(input.File, h.File); {
	case h.Event == beforeMCP:
		return wire.Event{Tool: mcpTool(h.Server, strings.TrimPrefix(h.Tool, mcpPrefix)), Input: unquoted(h.Input)}
	case strings.HasPrefix(h.Tool, mcpPrefix):
		return wire.Event{Tool: mcpTool("", strings.TrimPrefix(h.Tool, mcpPrefix)), Input: unquoted(h.Input)}
	case h.Event == beforeShell || h.Tool == shellTool && command != "":
		return wire.Event{Tool: shellTool, Input: object("command", command), Cwd: input.Cwd}
	case h.Event == beforeRead || h.Tool == readTool && file != "":
		return wire.Event{Tool: readTool, Input: object("file_path", file)}
	}
	return wire.Event{Tool: h.Tool, Input: h.Input}
}

func (h *hook) result() output {
	if h.Tool == readTool && h.own {
		return output{} // it has only the text's length
	}
	raw := unquoted(h.Output)
	var said struct {
		Output   json.RawMessage
		ExitCode int
		IsError  bool
	}
	if _ = json.Unmarshal(raw, &said); h.Tool == shellTool && said.Output != nil {
		raw = said.Output
	}
	reply := h.send(wire.Event{Type: wire.Result, ID: h.Call, Output: raw, Error: said.ExitCode != 0 || said.IsError})
	if !strings.HasPrefix(h.Tool, mcpPrefix) {
		reply.Output = nil // no other can be replaced
	}
	return output{Advice: reply.Advice, Output: reply.Output}
}

func object(key, value string) json.RawMessage {
	text, _ := json.Marshal(map[string]string{key: value})
	return text
}

// unquoted returns the object or the list that a string spells in JSON, and any other value as it is.
func unquoted(value json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(value, &text) == nil && strings.IndexAny(strings.TrimSpace(text), "{[") == 0 && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return value
}
