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
	h := hooks(runtime.GOOS, shared)
	return install.Adapter{Name: Name, Config: config, Obstacles: obstacles, Enable: h.Enable, Disable: h.Disable}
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

func hooks(system string, shared bool) install.Hooks {
	return install.Hooks{
		Events: Events(),
		Handler: func(event string, setup install.Setup) any {
			h := handler(setup, system)
			// Only Claude Code can refuse a call when the binary itself is gone.
			if IsGate(event) && setup.FailsClosed(Name) {
				h.OnFailure = "block"
			}
			return h
		},
		Wrote: func(handler *jsonedit.Value) bool { return wasInstalled(handler, system, shared) },
	}
}

// wasInstalled reports whether a handler has just the form that [handler] gives, for any setup.
func wasInstalled(handler *jsonedit.Value, system string, shared bool) bool {
	args := texts(handler.At("args"))
	switch {
	case !install.HasOnly(handler, "type", "command", "args", "timeout", "onFailure"):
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
