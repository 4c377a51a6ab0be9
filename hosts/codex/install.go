package codex

import (
	"os"
	"path/filepath"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/settings"
)

// folder is spelt as Codex spells it, since its trust in a hook is kept under the path.
func folder(home install.Home) string {
	dir, _ := filepath.Abs(home.Path("CODEX_HOME", string(home), ".codex"))
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && os.Getenv("CODEX_HOME") != "" {
		return resolved
	}
	return dir
}

func machineDir() string { return install.MachineDir("/etc/codex", "/etc/codex", `OpenAI\Codex`) }

// Adapter adds hooks, and has the user's Codex trust them. A machine's hooks need no trust.
func Adapter(home install.Home) install.Adapter {
	dir := folder(home)
	config := filepath.Join(dir, "config.toml")
	trusted := func(dir string, scope install.Scope) install.Adapter {
		a := hooksIn(dir, scope != install.User)
		a.Scope = scope
		t := trust{file: a.Config, config: config, hooks: hooks(scope != install.User), install: "bdsl install " + a.String()}
		a.Dependent, a.Follow, a.Obstacles = config, t.follow, t.obstacles
		return a
	}
	a := trusted(dir, install.User)
	a.Dir, a.Program = dir, "codex"
	a.Project = func(root string) install.Adapter { return trusted(filepath.Join(root, ".codex"), install.Project) }
	a.Managed = func() install.Adapter { return hooksIn(machineDir(), true) }
	return a
}

func hooksIn(dir string, shared bool) install.Adapter {
	h := hooks(shared)
	file := filepath.Join(dir, "hooks.json")
	return install.Adapter{
		Name: Name, Config: file, Enable: h.Enable, Disable: h.Disable,
		Obstacles: func(string) []string { return unreadable(file) },
	}
}

type handler struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

func hooks(shared bool) install.Hooks {
	return install.Hooks{
		Events: []string{"UserPromptSubmit", gate, "PostToolUse", "PostCompact", "SubagentStop", "Stop"},
		Handler: func(event string, setup install.Setup) any {
			h := handler{Type: "command", Command: setup.ShellLine(Name), Timeout: int(settings.HostTimeout.Seconds())}
			if event == gate && setup.FailsClosed(Name) {
				h.OnFailure = "block"
			}
			return h
		},
		Wrote: install.WroteShellLine(Name, shared, "type", "command", "timeout", "onFailure"),
	}
}
