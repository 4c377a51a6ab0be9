package prompts

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Hosts often omit a prompt's origin, or join their own text to a person's, so the text is read too.
// Every host's marks apply to all: one host may be run inside another.

// elements are the tags in which hosts wrap their own text. A * stands for the rest of a name, and a
// common word is known by its first attribute.
var elements = []string{
	// Claude Code
	"task-notification", "task_notification", "system-reminder", "teammate-message", "agent-message", "cross-session-message",
	"coordinator-task", "fork-boilerplate", "non-user-message", "channel source", "webhook-payload", "tick", "scheduled-task",
	"skill-watcher-idle-wake", "user-prompt-submit-hook", "mcp-resource-update", "mcp-polling-update", "github-webhook-activity",
	"artifact-room-event", "artifact-view-context", "local-command-*", "bash-*", "ide_*",
	// pi
	"file name", "skill name",
	// Copilot
	"system_notification",
	// Codex
	"environment_context", "user_instructions", "turn_aborted", "subagent_notification", "user_shell_command",
	// Gemini CLI
	"session_context", "state_snapshot", "hook_context",
}

// fences are OpenClaw's counterpart, such as <<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.
var fences = []string{"OPENCLAW_INTERNAL_CONTEXT", "UNTRUSTED_*", "EXTERNAL_UNTRUSTED_CONTENT"}

// headings start a line, and make all that follows the host's.
var headings = []string{
	// Claude Code
	"[SYSTEM NOTIFICATION", "Another Claude session sent a message", "A peer session sent a message", "The coordinator sent a message",
	"Activity was observed in the bound conversation", "Stop hook feedback:", "This session is being continued from a previous conversation",
	// OpenClaw
	"[Subagent Context]", "[Subagent Task]", "[Inter-session message]", "[Internal task completion event]", "[System Message]", "[OpenClaw ", "[cron:",
	// Codex
	"# AGENTS.md instructions", "<skill>",
	// Gemini CLI
	"--- Content from referenced files ---",
}

// remarks start a line that is the host's by itself.
var remarks = []string{
	// Claude Code
	"Full transcript available at:", "Read the output file to ", "[Request interrupted",
	// OpenClaw
	"System:", "System (untrusted):",
}

var (
	opener = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<(` + anyOf(elements) + `)[\s>=]|<<<(?:BEGIN_)?(` + anyOf(fences) + `)[\s>]`)
	})
	// OpenClaw may put the time first.
	stamp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[\w{3} \d{4}-\d\d-\d\d [^\]]*\] *`) })
)

func anyOf(names []string) string { return strings.ReplaceAll(strings.Join(names, "|"), "*", `[\w-]+`) }

// maxKinds bounds the work, which is a search of the text for each kind of element.
const maxKinds = 32

// marked returns the parts of a text that a host wrote. They may overlap.
func marked(text string) []span { return append(markedElements(text), markedLines(text)...) }

// markedElements takes each kind of element from its first opening to its last closing, or to the end if it is left open.
// Pairing the tags would let a notice's content close the notice, speak as the user, and open it again.
// A tag in backquotes that is never closed is one that a person is speaking of.
func markedElements(text string) (spans []span) {
	ends := map[string]int{} // by closing tag
	for _, at := range opener().FindAllStringSubmatchIndex(text, -1) {
		start, closer := at[0], closerOf(text, at)
		end, known := ends[closer]
		if !known && len(ends) < maxKinds {
			end = endOfLast(text, closer)
			ends[closer] = end
		}
		switch quoted := strings.HasSuffix(text[:start], "`") && strings.HasPrefix(text[at[1]:], "`"); {
		case start < end:
			spans = append(spans, span{start, end})
		case end > 0:
			return append(spans, span{end, len(text)})
		case !quoted || len(ends) == maxKinds:
			return append(spans, span{start, len(text)})
		}
	}
	return spans
}

// closerOf returns how the closing tag starts, for a match of [opener].
func closerOf(text string, match []int) string {
	if match[2] < 0 {
		return "<<<END_" + text[match[4]:match[5]]
	}
	name, _, _ := strings.Cut(text[match[2]:match[3]], " ")
	return "</" + name + ">"
}

// endOfLast returns the end of the last tag that starts in this way, or 0.
func endOfLast(text, tag string) int {
	start := strings.LastIndex(text, tag)
	if start < 0 {
		return 0
	}
	rest := strings.TrimLeftFunc(text[start:], func(r rune) bool { return r != '>' })
	for range len(">>>") {
		rest = strings.TrimPrefix(rest, ">")
	}
	return len(text) - len(rest)
}

func markedLines(text string) (spans []span) {
	start := 0
	for line := range strings.Lines(text) {
		words := strings.TrimSpace(line)
		words = words[len(stamp().FindString(words)):]
		starts := func(mark string) bool { return strings.HasPrefix(words, mark) }
		if slices.ContainsFunc(headings, starts) {
			return append(spans, span{start, len(text)})
		}
		if slices.ContainsFunc(remarks, starts) {
			spans = append(spans, span{start, start + len(line)})
		}
		start += len(line)
	}
	return spans
}
