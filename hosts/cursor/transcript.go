package cursor

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Transcripts is how Cursor keeps them. They hold no results, times or folders.
var Transcripts = transcript.Format{
	Host:    Name,
	Masks:   wire.MasksNone,
	History: func(home install.Home) string { return filepath.Join(folder(string(home)), "projects") },
	Rows:    transcript.NewRows(newReader),
}

type ownFields struct {
	Role string `json:"role"`
}

func newReader(file *transcript.Reader) func(*transcript.Row, *ownFields) bool {
	name := filepath.ToSlash(file.Path())
	id, author := strings.TrimSuffix(path.Base(name), ".jsonl"), ""
	if strings.Contains(name, "/subagents/") {
		author = prompts.Subagent
	}
	return func(row *transcript.Row, own *ownFields) bool {
		if row.Type != "" || own.Role == "" || row.Message.Content == nil {
			return false
		}
		c := file.Conversation(Name, id)
		if own.Role == "user" {
			prompt(c, author, row.Message.Content.Text())
		}
		for _, b := range row.Message.Content {
			if b.Type == "tool_use" {
				tool, input := asHooked(b.Name, b.Input)
				c.Call("", tool, input)
			}
		}
		return true
	}
}

// prompt keeps what the hook would have had, without the context that Cursor puts around it.
func prompt(c *transcript.Conversation, author, text string) {
	if start := strings.LastIndex(text, "<user_query>"); start >= 0 {
		text, _, _ = strings.Cut(text[start+len("<user_query>"):], "</user_query>")
	}
	c.Prompt(author, strings.TrimSpace(text))
}

// asHooked translates a call as the model made it.
func asHooked(tool string, input any) (string, any) {
	if name, _ := transcript.Field(input, "toolName").(string); tool == "CallMcpTool" && name != "" {
		server, _ := transcript.Field(input, "server").(string)
		return mcpTool(server, name), transcript.Field(input, "arguments")
	}
	return tool, input
}
