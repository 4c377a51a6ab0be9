package gemini

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/hosts/transcript"
)

// This file is the translation that the hook and the transcript's reader share.

const (
	shellTool = "run_shell_command"
	agentTool = "invoke_agent"

	// sessionContext opens the main agent's conversation.
	sessionContext = "<session_context>"

	untrustedStart, untrustedEnd = "<untrusted_context>\n", "\n</untrusted_context>"
)

// plainName respells mcp_SERVER_TOOL. Gemini asks that a server's name have no underscore.
func plainName(tool string) string {
	if name, isMCP := strings.CutPrefix(tool, "mcp_"); isMCP && !strings.HasPrefix(name, "_") {
		return "mcp__" + strings.Replace(name, "_", "__", 1)
	}
	return tool
}

// taskIn reads the input of [agentTool]. No event shows the task as the subagent's prompt.
func taskIn(input any) (agent, task string) {
	agent, _ = transcript.Field(input, "agent_name").(string)
	task, _ = transcript.Field(input, "prompt").(string)
	return cmp.Or(agent, "subagent"), task
}

var failure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\n(?:Exit Code|Signal): \w+(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*$`)
})

// unwrap returns a tool's own output, and whether it is that of a command that failed.
func unwrap(tool, text string) (output string, failed bool) {
	if inner, wrapped := strings.CutPrefix(text, untrustedStart); wrapped {
		text = strings.TrimSuffix(inner, untrustedEnd)
	}
	if tool != shellTool {
		return text, false
	}
	const trailers = 1 << 10
	return strings.TrimPrefix(text, "Output: "), failure().MatchString(text[max(0, len(text)-trailers):])
}

// rewrap tells the model, as Gemini does, that a result is not to be obeyed.
func rewrap(output string) string { return untrustedStart + output + untrustedEnd }

// parts is the text of what Gemini gives a model: a string, a part, or a list of either.
type parts string

// UnmarshalJSON keeps the text alone.
func (p *parts) UnmarshalJSON(data []byte) error {
	var value any
	err := transcript.Decode(data, &value)
	*p = parts(textOf(value))
	return err
}

func textOf(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case map[string]any:
		return textOf(value["text"])
	case []any:
		texts := make([]string, len(value))
		for i, part := range value {
			texts[i] = textOf(part)
		}
		return strings.Join(texts, "\n")
	}
	return ""
}
