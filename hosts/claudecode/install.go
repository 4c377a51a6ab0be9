package claudecode

import (
	"embed"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// Name is what users call this host.
const Name = "claude-code"

func folder(home install.Home) string {
	return home.Path("CLAUDE_CONFIG_DIR", string(home), ".claude")
}

//go:embed .claude-plugin hooks claude-code.js
var mod embed.FS

// Adapter keeps its hooks in the user's settings and not in the mod's plugin, so that they run
// where plugins do not. A plugin in the skills folder is loaded with no marketplace.
func Adapter(home install.Home) install.Adapter {
	dir := folder(home)
	obstacles := func(project string) []string { return hookSwitches(dir, managedClaudeDir(), project) }
	a := hooksIn(filepath.Join(dir, "settings.json"), false, obstacles)
	a.Dir, a.Program, a.PluginDir = dir, "claude", filepath.Join(dir, "skills", "bdsl")
	a.Own, a.Files = mod, []string{".claude-plugin/plugin.json", "hooks/hooks.json", "common.js", "claude-code.js"}
	a.Project = func(root string) install.Adapter {
		return hooksIn(filepath.Join(root, ".claude", "settings.json"), true, obstacles)
	}
	a.Managed = func() install.Adapter {
		return hooksIn(filepath.Join(managedClaudeDir(), "managed-settings.json"), true, func(string) []string {
			return allHooksOff(managedSettings(dir, managedClaudeDir()))
		})
	}
	return a
}

func hooksIn(config string, shared bool, obstacles func(project string) []string) install.Adapter {
	return install.Adapter{
		Name: Name, Config: config, Obstacles: obstacles,
		Enable: func(config *jsonedit.Document, setup install.Setup) { addHooks(config, setup, runtime.GOOS) },
		Disable: func(config *jsonedit.Document) {
			for _, event := range Events() {
				removeHooks(config, ourHooks(config, event, runtime.GOOS, shared))
			}
		},
	}
}

type commandHook struct {
	Type      string   `json:"type"`
	Command   string   `json:"command"`
	Args      []string `json:"args,omitempty"`
	Timeout   int      `json:"timeout"`
	OnFailure string   `json:"onFailure,omitempty"`
}

// handler returns the hook to install on a system. Windows may have no sh, so there it names the arguments apart.
// Elsewhere it does not: a Claude Code that is too old to know args would run bdsl with none.
func handler(setup install.Setup, system string) commandHook {
	h := commandHook{Type: "command", Timeout: int(settings.HostTimeout.Seconds())}
	if system == "windows" {
		h.Command, h.Args = setup.Binary, setup.HookArgs(Name)
	} else {
		h.Command = setup.HookLine(Name)
	}
	return h
}

func addHooks(config *jsonedit.Document, setup install.Setup, system string) {
	failsClosed := setup.FailsClosed(Name)
	for _, event := range Events() {
		want := handler(setup, system)
		// Only Claude Code can refuse a call when the binary itself is gone.
		if IsGate(event) && failsClosed {
			want.OnFailure = "block"
		}
		found := ourHooks(config, event, system, setup.Shared())
		if len(found) == 1 {
			old := config.At(found[0]...)
			if old.At("command").Text() == want.Command && slices.Equal(texts(old.At("args")), want.Args) && old.At("onFailure").Text() == want.OnFailure {
				continue
			}
		}
		removeHooks(config, found)
		config.Append(map[string]any{"hooks": []commandHook{want}}, "hooks", event)
	}
}

func removeHooks(config *jsonedit.Document, paths [][]any) {
	for _, path := range slices.Backward(paths) {
		if group := path[:3]; len(config.At(group...).At("hooks").List()) == 1 {
			path = group
		}
		config.Delete(path...)
	}
}

// ourHooks returns the paths of the handlers that install wrote. Any other is the user's, even if it calls bdsl.
func ourHooks(config *jsonedit.Document, event, system string, shared bool) (paths [][]any) {
	for g, group := range config.At("hooks", event).List() {
		for h, handler := range group.At("hooks").List() {
			if group.At("matcher").Text() == "" && wasInstalled(handler, system, shared) {
				paths = append(paths, []any{"hooks", event, g, "hooks", h})
			}
		}
	}
	return paths
}

// wasInstalled reports whether a handler has just the form that [handler] gives, for any setup.
func wasInstalled(handler *jsonedit.Value, system string, shared bool) bool {
	known := 0
	for _, key := range []string{"type", "command", "args", "timeout", "onFailure"} {
		if handler.At(key) != nil {
			known++
		}
	}
	args := texts(handler.At("args"))
	switch {
	case known < len(handler.Items):
		return false
	case args == nil:
		return install.IsHookLine(handler.At("command").Text(), Name, shared)
	case shared:
		return system == "windows" && slices.Equal(args, []string{"hook", Name})
	}
	return system == "windows" && len(args) == 6 && slices.Equal(args[:3], []string{"hook", "claude-code", "--policy"}) && args[4] == "--state" &&
		strings.Contains(handler.At("command").Text(), `\`)
}

func texts(list *jsonedit.Value) (all []string) {
	for _, item := range list.List() {
		all = append(all, item.Text())
	}
	return all
}
