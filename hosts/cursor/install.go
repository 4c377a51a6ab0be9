package cursor

import (
	"path/filepath"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

func folder(root string) string { return filepath.Join(root, ".cursor") }

func machineDir() string {
	return install.MachineDir("/etc/cursor", "/Library/Application Support/Cursor", "Cursor")
}

// Adapter adds hooks to hooks.json.
func Adapter(home install.Home) install.Adapter {
	a := hooksIn(folder(string(home)), false)
	a.Dir, a.Program = folder(string(home)), "cursor"
	a.Project = func(root string) install.Adapter { return hooksIn(folder(root), true) }
	a.Managed = func() install.Adapter { return hooksIn(machineDir(), true) }
	return a
}

// installed reports whether Cursor has hooks of its own for a user. A repository's could be forged, so they do not count.
func installed(home string) bool {
	return hooksIn(folder(home), false).Installed() || hooksIn(machineDir(), true).Installed()
}

type handler struct {
	Command    string `json:"command"`
	Timeout    int    `json:"timeout"`
	FailClosed bool   `json:"failClosed,omitempty"`
}

func hooksIn(dir string, shared bool) install.Adapter {
	hooks := install.Hooks{
		Events: []string{
			"beforeSubmitPrompt", beforeTool, beforeShell, beforeMCP, beforeRead, "postToolUse", "postToolUseFailure",
			"preCompact", "subagentStart", "stop",
		},
		Flat: true,
		Handler: func(event string, setup install.Setup) any {
			return handler{setup.ShellLine(Name), int(settings.HostTimeout.Seconds()), isGate(event) && setup.FailsClosed(Name)}
		},
		Wrote: install.WroteShellLine(Name, shared, "command", "timeout", "failClosed"),
	}
	return install.Adapter{
		Name: Name, Config: filepath.Join(dir, "hooks.json"), Disable: hooks.Disable,
		Enable: func(config *jsonedit.Document, setup install.Setup) {
			if config.At("version") == nil {
				config.Set(1, "version")
			}
			hooks.Enable(config, setup)
		},
	}
}
