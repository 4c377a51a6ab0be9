package cursor

import (
	"os"
	"path/filepath"
	"slices"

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

// installed reports whether Cursor has hooks of its own for a user, to which Claude Code's can leave MCP calls and asks.
// A repository's could be forged, so they do not count.
func installed(home string) bool {
	return gatesRun(folder(home), false) || gatesRun(machineDir(), true)
}

func gatesRun(dir string, shared bool) bool {
	config := install.ReadSettings(hooksFile(dir))
	runs := func(event string) bool {
		return slices.ContainsFunc(hooks(shared).Find(config, event), func(path []any) bool {
			_, err := os.Stat(install.BinaryIn(config.At(path...).At("command").Text()))
			return err == nil
		})
	}
	return runs(beforeShell) && runs(beforeMCP) && runs(beforeRead)
}

func hooksFile(dir string) string { return filepath.Join(dir, "hooks.json") }

type handler struct {
	Command    string `json:"command"`
	Timeout    int    `json:"timeout"`
	FailClosed bool   `json:"failClosed,omitempty"`
}

func hooks(shared bool) install.Hooks {
	return install.Hooks{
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
}

func hooksIn(dir string, shared bool) install.Adapter {
	h := hooks(shared)
	return install.Adapter{
		Name: Name, Config: hooksFile(dir), Disable: h.Disable,
		Enable: func(config *jsonedit.Document, setup install.Setup) {
			if config.At("version") == nil {
				config.Set(1, "version")
			}
			h.Enable(config, setup)
		},
	}
}
