package codex

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
)

// What hooks call the tools that run a command and apply a patch.
const (
	shellTool = "Bash"
	patchTool = "apply_patch"
)

// A call is as a hook gets it.
type call struct {
	tool  string
	input any
	dir   string
}

func (k call) addTo(c *transcript.Conversation, id string) { c.CallIn(k.dir, id, k.tool, k.input) }

func withCommand(tool string, command any, dir string) call {
	return call{tool, map[string]any{"command": command}, dir}
}

// asHooked translates a call as the model made it.
func asHooked(tool string, input any) call {
	switch tool {
	case "exec_command", "shell_command", "shell", "local_shell":
		workdir, _ := transcript.Field(input, "workdir").(string)
		folder, _ := transcript.Field(input, "working_directory").(string)
		for _, key := range []string{"cmd", "command"} {
			if command := transcript.Field(input, key); command != nil {
				return withCommand(shellTool, scriptIn(command), cmp.Or(workdir, folder))
			}
		}
	case patchTool:
		if patch, isText := input.(string); isText {
			return withCommand(patchTool, patch, "")
		}
	}
	return call{tool: tool, input: input}
}

// scriptIn returns the script that a list of arguments gives a shell, and any other command as it is.
func scriptIn(command any) any {
	if words, _ := command.([]any); len(words) >= 3 && slices.Contains([]any{"-c", "-lc", "-Command"}, words[len(words)-2]) {
		if shell, _ := words[0].(string); strings.HasSuffix(shell, "sh") || strings.HasSuffix(shell, ".exe") {
			return words[len(words)-1]
		}
	}
	return command
}

// unwrap parts a tool's output from its exit code, which is either beside it in JSON or in a header above it.
func unwrap(text string) (output string, failed bool) {
	var wrapped struct {
		Output   string `json:"output"`
		Metadata *struct {
			ExitCode int `json:"exit_code"`
		} `json:"metadata"`
	}
	if strings.HasPrefix(text, "{") && transcript.Decode([]byte(text), &wrapped) == nil && wrapped.Metadata != nil {
		return wrapped.Output, wrapped.Metadata.ExitCode != 0
	}
	header, output, _ := strings.Cut(text, "\nOutput:")
	for line := range strings.Lines(header) {
		for _, label := range []string{"Process exited with code ", "Exit code: "} {
			if code, ok := strings.CutPrefix(line, label); ok {
				return strings.TrimPrefix(output, "\n"), strings.TrimSpace(code) != "0"
			}
		}
	}
	return text, strings.HasPrefix(text, "apply_patch verification failed")
}

func stillRunning(text string) bool {
	header, _, _ := strings.Cut(text, "\nOutput:")
	return strings.Contains(header, "\nProcess running with session ID ")
}

// An item is Codex's own record of a prompt, or of a call that ran.
type item struct {
	Type    string             `json:"type"`
	ID      string             `json:"id"`
	Status  string             `json:"status"`
	Content transcript.Content `json:"content"`

	Command any    `json:"command"`
	Cwd     string `json:"cwd"` // a URL
	Output  string `json:"aggregated_output"`

	Changes map[string]struct {
		Type    string `json:"type"`
		Content string `json:"content"`
		Diff    string `json:"unified_diff"`
		MoveTo  string `json:"move_path"`
	} `json:"changes"`

	Server    string             `json:"server"`
	Tool      string             `json:"tool"`
	Arguments any                `json:"arguments"`
	Result    transcript.Message `json:"result"`
}

func (i *item) failed() bool { return i.Status != "completed" }

func (i *item) output() string { return i.Output + i.Result.Content.Text() }

func (i *item) call() (_ call, isCall bool) {
	switch i.Type {
	case "CommandExecution":
		dir := i.Cwd
		if parsed, err := url.Parse(dir); err == nil && parsed.Scheme == "file" {
			dir = parsed.Path
		}
		return withCommand(shellTool, scriptIn(i.Command), dir), true
	case "FileChange":
		return withCommand(patchTool, i.patch(), ""), true
	case "McpToolCall":
		return call{tool: relay.MCPName(i.Server, i.Tool), input: i.Arguments}, true
	}
	return call{}, false
}

// patch returns one that makes the item's changes.
func (i *item) patch() string {
	lines := []string{"*** Begin Patch"}
	for _, path := range slices.Sorted(maps.Keys(i.Changes)) {
		switch change := i.Changes[path]; change.Type {
		case "add":
			lines = append(lines, "*** Add File: "+path, "+"+strings.ReplaceAll(strings.TrimSuffix(change.Content, "\n"), "\n", "\n+"))
		case "delete":
			lines = append(lines, "*** Delete File: "+path)
		default:
			if lines = append(lines, "*** Update File: "+path); change.MoveTo != "" {
				lines = append(lines, "*** Move to: "+change.MoveTo)
			}
			lines = append(lines, strings.TrimSuffix(change.Diff, "\n"))
		}
	}
	return strings.Join(append(lines, "*** End Patch"), "\n")
}
