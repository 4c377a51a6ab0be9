// Package codex reads Codex's transcripts.
package codex

import (
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
)

// Name is what users call this host.
const Name = "codex"

// Transcripts is how Codex keeps them.
var Transcripts = transcript.Format{
	Host: Name,
	History: func(home install.Home) string {
		return filepath.Join(home.Path("CODEX_HOME", string(home), ".codex"), "sessions")
	},
	Rows: transcript.NewRows(newReader, "response_item"),
}

type ownFields struct {
	Payload payload `json:"payload"`
}

type payload struct {
	Type    string             `json:"type"`
	ID      string             `json:"id"`
	Cwd     string             `json:"cwd"`
	Source  any                `json:"source"` // of a session
	Role    string             `json:"role"`
	Content transcript.Content `json:"content"`

	CallID    string             `json:"call_id"`
	Name      string             `json:"name"`
	Arguments any                `json:"arguments"` // JSON in a string
	Input     any                `json:"input"`
	Action    any                `json:"action"`
	Output    transcript.Content `json:"output"`
}

type reader struct {
	*transcript.Reader
	authors map[*transcript.Conversation]string // the origin of all a session's prompts, if its header gives one
}

func newReader(file *transcript.Reader) func(*transcript.Row, *ownFields) bool {
	r := reader{file, map[*transcript.Conversation]string{}}
	return func(row *transcript.Row, own *ownFields) bool {
		ours := row.Type == "session_meta" || row.Type == "turn_context" || row.Type == "response_item" || row.Type == "compacted"
		if ours {
			r.read(row, &own.Payload)
		}
		return ours
	}
}

func (r reader) read(row *transcript.Row, item *payload) {
	if row.Type == "session_meta" {
		r.Current = r.Conversation(Name, item.ID)
		if transcript.Field(item.Source, "subagent") != nil {
			r.authors[r.Current] = prompts.Subagent
		}
	}
	c := r.Latest(Name)
	c.At(item.Cwd, row.Timestamp)
	c.Compacted = c.Compacted || row.Type == "compacted"
	switch item.Type {
	case "message":
		if item.Role == "user" {
			// Codex's own blocks need not end in a mark.
			for _, b := range item.Content {
				c.Prompt(r.authors[c], b.Text)
			}
		}
	case "function_call":
		var input any
		if text, ok := item.Arguments.(string); !ok || transcript.Decode([]byte(text), &input) != nil {
			input = item.Arguments
		}
		c.Call(item.CallID, item.Name, input)
	case "custom_tool_call":
		c.Call(item.CallID, item.Name, item.Input)
	case "local_shell_call":
		c.Call(item.CallID, "local_shell", item.Action)
	case "function_call_output", "custom_tool_call_output":
		output := item.Output.Text()
		c.Result(item.CallID, output, failed(output))
	}
}

// failed reads the exit code, which is either beside the output in JSON or in a header above it.
func failed(output string) bool {
	var wrapped struct {
		Metadata struct {
			ExitCode int `json:"exit_code"`
		} `json:"metadata"`
	}
	if strings.HasPrefix(output, "{") && transcript.Decode([]byte(output), &wrapped) == nil {
		return wrapped.Metadata.ExitCode != 0
	}
	header, _, _ := strings.Cut(output, "\nOutput:")
	for line := range strings.Lines(header) {
		for _, label := range []string{"Process exited with code ", "Exit code: "} {
			if code, ok := strings.CutPrefix(line, label); ok {
				return strings.TrimSpace(code) != "0"
			}
		}
	}
	return strings.HasPrefix(output, "apply_patch verification failed")
}
