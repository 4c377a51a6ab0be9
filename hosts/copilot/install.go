package copilot

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/settings"
)

// Name is what users call this host.
const Name = "copilot"

// usualFolder is in the user's home.
const usualFolder = ".copilot"

func folder(home install.Home) string { return home.Path("COPILOT_HOME", string(home), usualFolder) }

// Adapter changes no settings: Copilot runs the hooks of every file in a folder.
func Adapter(home install.Home) install.Adapter {
	dir := folder(home)
	a := hooksIn(filepath.Join(dir, "hooks"))
	a.Dir, a.Program = dir, "copilot"
	a.Obstacles = func(project string) []string { return hookSwitches(dir, project) }
	a.Project = func(root string) install.Adapter {
		shared := hooksIn(filepath.Join(root, ".github", "hooks"))
		shared.Obstacles = a.Obstacles
		return shared
	}
	a.Managed = func() install.Adapter { return hooksIn(filepath.Join(managedFolder(), "policy.d")) }
	return a
}

func managedFolder() string {
	return install.MachineDir("/etc/github-copilot", "/etc/github-copilot", `GitHub\Copilot`)
}

func hooksIn(dir string) install.Adapter {
	return install.Adapter{Name: Name, Entry: filepath.Join(dir, "bdsl.json"), EntryText: hooksFile}
}

// hooksFile needs no switch for fail_closed: Copilot always refuses a call whose hook cannot run.
func hooksFile(setup install.Setup) []byte {
	hooks := map[string]any{}
	for _, event := range []string{prompted, gate, succeeded, failed, compacting, stopped, ended} {
		hooks[event] = []map[string]any{{
			"type": "command", "exec": setup.Binary, "args": slices.Insert(setup.HookArgs(Name), 2, event), "timeoutSec": settings.HostTimeout.Seconds(),
		}}
	}
	text, _ := json.MarshalIndent(map[string]any{"description": install.Signature, "version": 1, "hooks": hooks}, "", "  ")
	return append(text, '\n')
}

// hookSwitches returns the settings that keep the user's and a project's hooks from running, each with its fix.
func hookSwitches(dir, project string) (found []string) {
	root, _ := load.RepositoryOf(project)
	for _, path := range []string{
		filepath.Join(dir, "settings.json"), filepath.Join(dir, "config.json"),
		filepath.Join(root, ".github", "copilot", "settings.json"), filepath.Join(root, ".github", "copilot", "settings.local.json"),
		filepath.Join(root, ".claude", "settings.json"), filepath.Join(root, ".claude", "settings.local.json"),
	} {
		if install.ReadSettings(path).At("disableAllHooks").Text() == "true" {
			found = append(found, "all hooks are off; remove disableAllHooks in "+path)
		}
	}
	managed := filepath.Join(managedFolder(), "managed-settings.json")
	if install.ReadSettings(managed).At("allowManagedHooksOnly").Text() == "true" && !hooksIn(filepath.Join(managedFolder(), "policy.d")).Installed() {
		found = append(found, "your hooks are off by allowManagedHooksOnly in "+managed+"; ask your administrator to run bdsl install copilot --managed")
	}
	return found
}
