package adapters

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/adapters/claudecode"
	"github.com/bdsl-lang/bdsl/adapters/settings"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// claudeCode keeps its hooks in the user's settings and not in the mod's plugin, so that they run
// where plugins do not. A plugin in the skills folder is loaded with no marketplace.
func claudeCode(dir string) Host {
	return Host{
		Name: "claude-code", Dir: dir, pluginDir: filepath.Join(dir, "skills", "bdsl"), config: filepath.Join(dir, "settings.json"),
		files:  []string{".claude-plugin/plugin.json", "hooks/hooks.json", "common.js", "claude-code.js"},
		enable: addHooks,
		disable: func(config *jsonedit.Document) {
			for _, event := range claudecode.Events() {
				removeHooks(config, event)
			}
		},
		obstacles: func(config *jsonedit.Document) []string {
			if config.At("disableAllHooks").Text() == "true" {
				return []string{"all hooks are off; remove disableAllHooks"}
			}
			return nil
		},
	}
}

type commandHook struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

func addHooks(config *jsonedit.Document, setup Setup) {
	command := fmt.Sprintf("%s hook claude-code --policy %s --state %s", shellWord(setup.Binary), shellWord(setup.Policy), shellWord(setup.State))
	own, _ := settings.Read(setup.Policy, "claude-code")
	for _, event := range claudecode.Events() {
		want := commandHook{Type: "command", Command: command, Timeout: int(settings.HostTimeout.Seconds())}
		// Only Claude Code can refuse a call when the binary itself is gone.
		if event == "PreToolUse" && own.FailClosed && !own.Shadow {
			want.OnFailure = "block"
		}
		if found := ourHooks(config, event); len(found) == 1 {
			if old := config.At(found[0]...); old.At("command").Text() == want.Command && old.At("onFailure").Text() == want.OnFailure {
				continue
			}
		}
		removeHooks(config, event)
		config.Append(map[string]any{"hooks": []commandHook{want}}, "hooks", event)
	}
}

func removeHooks(config *jsonedit.Document, event string) {
	for _, path := range slices.Backward(ourHooks(config, event)) {
		if group := path[:3]; len(config.At(group...).At("hooks").List()) == 1 {
			path = group
		}
		config.Delete(path...)
	}
}

// ourHooks returns the paths of the handlers that run this hook, installed or written by hand.
func ourHooks(config *jsonedit.Document, event string) (paths [][]any) {
	for g, group := range config.At("hooks", event).List() {
		for h, handler := range group.At("hooks").List() {
			program, flags, isHook := strings.Cut(handler.At("command").Text(), " hook claude-code")
			if isHook && (strings.Contains(program, "bdsl") || strings.HasPrefix(flags, " --policy '")) {
				paths = append(paths, []any{"hooks", event, g, "hooks", h})
			}
		}
	}
	return paths
}

// shellWord quotes a path for sh, which Claude Code uses on Windows too.
func shellWord(path string) string {
	return "'" + strings.ReplaceAll(filepath.ToSlash(path), "'", `'\''`) + "'"
}
