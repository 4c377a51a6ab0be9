package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

func folder(home install.Home) string {
	return filepath.Join(home.Path("GEMINI_CLI_HOME", string(home)), ".gemini")
}

func machineSettings() string {
	usual := install.MachineDir("/etc/gemini-cli", "/Library/Application Support/GeminiCli", "gemini-cli")
	return cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(usual, "settings.json"))
}

func projectSettings(root string) string { return filepath.Join(root, ".gemini", "settings.json") }

// Adapter adds hooks to the settings.
func Adapter(home install.Home) install.Adapter {
	user := filepath.Join(folder(home), "settings.json")
	hooksIn := func(config string, shared bool) install.Adapter {
		h := hooks(shared)
		return install.Adapter{
			Name: Name, Config: config, Enable: h.Enable, Disable: h.Disable,
			Obstacles: func(project string) []string { return hookSwitches(machineSettings(), projectSettings(project), user) },
		}
	}
	a := hooksIn(user, false)
	a.Dir, a.Program = folder(home), "gemini"
	a.Project = func(root string) install.Adapter { return hooksIn(projectSettings(root), true) }
	a.Managed = func() install.Adapter { return hooksIn(machineSettings(), true) }
	return a
}

// hookName is what Gemini shows while the hook runs, and what switches it off.
const hookName = "bdsl"

type handler struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
}

func hooks(shared bool) install.Hooks {
	return install.Hooks{
		Events: []string{"BeforeAgent", "BeforeModel", gate, "AfterTool", "AfterAgent"},
		Handler: func(_ string, setup install.Setup) any {
			return handler{hookName, "command", setup.ShellLine(Name), settings.HostTimeout.Milliseconds()}
		},
		Wrote: install.WroteShellLine(Name, shared, "name", "type", "command", "timeout"),
	}
}

// hookSwitches returns the settings that keep the hooks from running, each with its fix. The files come strongest first.
func hookSwitches(files ...string) (found []string) {
	settled := false
	for _, path := range slices.Compact(files) {
		config := install.ReadSettings(path).At("hooksConfig")
		if !settled && config.At("enabled").Text() == "false" {
			found = append(found, "all hooks are off; remove hooksConfig.enabled in "+path)
		}
		settled = settled || config.At("enabled") != nil
		if slices.ContainsFunc(config.At("disabled").List(), func(name *jsonedit.Value) bool { return name.Text() == hookName }) {
			found = append(found, "the hooks are off; take bdsl out of hooksConfig.disabled in "+path)
		}
	}
	return found
}
