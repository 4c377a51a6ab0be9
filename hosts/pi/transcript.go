package pi

import (
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Transcripts is how pi keeps them.
var Transcripts = transcript.Format{
	Host:    Name,
	Masks:   wire.MasksAll,
	History: func(home install.Home) string { return filepath.Join(folder(home), "sessions") },
	Rows:    transcript.NewRows(newReader, "message"),
}

// OpenClaw is the name of the host that is built on pi. Its rows are read here, since a file
// shows which of the two wrote it only some way in.
const OpenClaw = "openclaw"

type reader struct {
	*transcript.Reader
	unwrapped map[callID]bool // the calls that went through OpenClaw's tool search
}

type callID struct {
	in *transcript.Conversation
	id string
}

func newReader(file *transcript.Reader) func(*transcript.Row, *struct{}) bool {
	r := reader{file, map[callID]bool{}}
	return func(row *transcript.Row, _ *struct{}) bool {
		ours := row.Type == "session" || row.Type == "message" || row.Type == "custom_message" || row.Type == "compaction"
		if ours {
			r.read(row)
		}
		return ours
	}
}

// read takes a row of pi, or of OpenClaw, which keeps the same ones. Branches are read as they were written.
// A fork's file starts with a copy of its parent's rows, and so needs no parent.
func (r reader) read(row *transcript.Row) {
	if row.Type == "session" {
		r.Current = r.Conversation(Name, row.ID)
	}
	if r.Current == nil || r.Current.Source != OpenClaw {
		r.Latest(Name)
	}
	c, m := r.Current, &row.Message
	c.At(row.Cwd, row.Timestamp)
	if m.OpenClaw != nil {
		c.Source = OpenClaw
	}
	details, _ := m.Details.(map[string]any)
	switch {
	case row.Type == "compaction":
		c.Compacted = true
	case row.Type == "custom_message":
		c.Prompt(row.Type, row.Content.Text())
	case m.Role == "user":
		c.Prompt(m.Provenance.Kind, m.Content.Text())
	case m.Role == "assistant":
		for _, b := range m.Content {
			if b.Type == "toolCall" {
				r.addCall(c, b.ID, b.Name, b.Arguments)
			}
		}
	case m.Role == "toolResult":
		c.Result(m.ToolCallID, m.Content.Text(), m.IsError || exitedBadly(details))
	case m.CustomType == "openclaw.nested-tool.v1":
		r.nestedCall(c, details)
	}
}

// exitedBadly reads a result's details, since OpenClaw does not count a command's failure as an error.
func exitedBadly(details any) bool {
	exitCode, _ := transcript.Field(details, "exitCode").(float64)
	return exitCode != 0
}

func textField(object any, name string) string {
	text, _ := transcript.Field(object, name).(string)
	return text
}

// addCall names a call as OpenClaw's plugin does.
func (r reader) addCall(c *transcript.Conversation, id, tool string, input any) {
	code, command, wrapped := textField(input, "code"), textField(input, "command"), textField(input, "id")
	switch {
	case tool == "exec" && code != "" && (command == "" || command == code):
		tool, input = "code_mode_exec", map[string]any{"code": code}
	case tool == "tool_call" && wrapped != "":
		tool, input = wrapped[strings.LastIndex(wrapped, ":")+1:], transcript.Field(input, "args")
		r.unwrapped[callID{c, id}] = true
	}
	c.Call(id, tool, input)
}

// nestedCall reads a call that Code Mode's JavaScript made, which OpenClaw keeps in one row with its result.
func (r reader) nestedCall(c *transcript.Conversation, activity map[string]any) {
	if r.unwrapped[callID{c, textField(activity, "parentToolCallId")}] {
		return
	}
	id, result := textField(activity, "toolCallId"), activity["result"]
	blocks, _ := transcript.Field(result, "content").([]any)
	var output transcript.Content
	for _, b := range blocks {
		output = append(output, transcript.Block{Text: textField(b, "text")})
	}
	c.Call(id, textField(activity, "toolName"), activity["input"])
	c.Result(id, output.Text(), activity["isError"] == true || exitedBadly(transcript.Field(result, "details")))
}
