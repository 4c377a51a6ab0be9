package replay

import (
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/prompts"
)

type codexItem struct {
	Type    string  `json:"type"`
	ID      string  `json:"id"`
	Cwd     string  `json:"cwd"`
	Source  any     `json:"source"` // of a session
	Role    string  `json:"role"`
	Content content `json:"content"`

	CallID    string  `json:"call_id"`
	Name      string  `json:"name"`
	Arguments any     `json:"arguments"` // JSON in a string
	Input     any     `json:"input"`
	Action    any     `json:"action"`
	Output    content `json:"output"`
}

func (r *transcriptReader) readCodex(row *row) {
	item := &row.Payload
	if row.Type == "session_meta" {
		r.current = r.conversation("codex", item.ID)
		if field(item.Source, "subagent") != nil {
			r.current.author = prompts.Subagent
		}
	}
	c := r.latest("codex")
	c.at(item.Cwd, row.Timestamp)
	c.compacted = c.compacted || row.Type == "compacted"
	switch item.Type {
	case "message":
		if item.Role == "user" {
			// Codex's own blocks need not end in a mark.
			for _, b := range item.Content {
				c.prompt(c.author, b.Text)
			}
		}
	case "function_call":
		var input any
		if text, ok := item.Arguments.(string); !ok || decode([]byte(text), &input) != nil {
			input = item.Arguments
		}
		c.call(item.CallID, item.Name, input)
	case "custom_tool_call":
		c.call(item.CallID, item.Name, item.Input)
	case "local_shell_call":
		c.call(item.CallID, "local_shell", item.Action)
	case "function_call_output", "custom_tool_call_output":
		output := item.Output.text()
		c.result(item.CallID, output, codexFailed(output))
	}
}

// codexFailed reads the exit code, which is either beside the output in JSON or in a header above it.
func codexFailed(output string) bool {
	var wrapped struct {
		Metadata struct {
			ExitCode int `json:"exit_code"`
		} `json:"metadata"`
	}
	if strings.HasPrefix(output, "{") && decode([]byte(output), &wrapped) == nil {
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
