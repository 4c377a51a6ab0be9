package replay

import "strings"

// readPi reads a row of pi, or of OpenClaw, which keeps the same ones. Branches are read as they were written.
// A fork's file starts with a copy of its parent's rows, and so needs no parent.
func (r *transcriptReader) readPi(row *row) {
	if row.Type == "session" {
		r.current = r.conversation("pi", row.ID)
	}
	if r.current == nil || r.current.Source != "openclaw" {
		r.latest("pi")
	}
	c, m := r.current, &row.Message
	c.at(row.Cwd, row.Timestamp)
	if m.OpenClaw != nil {
		c.Source = "openclaw"
	}
	details, _ := m.Details.(map[string]any)
	switch {
	case row.Type == "compaction":
		c.compacted = true
	case row.Type == "custom_message":
		c.prompt(row.Type, row.Content.text())
	case m.Role == "user":
		c.prompt(m.Provenance.Kind, m.Content.text())
	case m.Role == "assistant":
		for _, b := range m.Content {
			if b.Type == "toolCall" {
				c.piCall(b.ID, b.Name, b.Arguments)
			}
		}
	case m.Role == "toolResult":
		c.result(m.ToolCallID, m.Content.text(), m.IsError || exitedBadly(details))
	case m.CustomType == "openclaw.nested-tool.v1":
		c.nestedCall(details)
	}
}

// exitedBadly reads a result's details, since OpenClaw does not count a command's failure as an error.
func exitedBadly(details any) bool {
	exitCode, _ := field(details, "exitCode").(float64)
	return exitCode != 0
}

func field(object any, name string) any {
	fields, _ := object.(map[string]any)
	return fields[name]
}

func textField(object any, name string) string {
	text, _ := field(object, name).(string)
	return text
}

// piCall names a call as OpenClaw's plugin does.
func (c *conversation) piCall(id, tool string, input any) {
	code, command, wrapped := textField(input, "code"), textField(input, "command"), textField(input, "id")
	switch {
	case tool == "exec" && code != "" && (command == "" || command == code):
		tool, input = "code_mode_exec", map[string]any{"code": code}
	case tool == "tool_call" && wrapped != "":
		tool, input = wrapped[strings.LastIndex(wrapped, ":")+1:], field(input, "args")
		c.unwrapped[id] = true
	}
	c.call(id, tool, input)
}

// nestedCall reads a call that Code Mode's JavaScript made, which OpenClaw keeps in one row with its result.
func (c *conversation) nestedCall(activity map[string]any) {
	if c.unwrapped[textField(activity, "parentToolCallId")] {
		return
	}
	id, result := textField(activity, "toolCallId"), activity["result"]
	blocks, _ := field(result, "content").([]any)
	var output content
	for _, b := range blocks {
		output = append(output, block{Text: textField(b, "text")})
	}
	c.call(id, textField(activity, "toolName"), activity["input"])
	c.result(id, output.text(), activity["isError"] == true || exitedBadly(field(result, "details")))
}
