// Package opencode installs bdsl into OpenCode, and reads its database. opencode.js translates its events.
package opencode

import (
	"cmp"
	"embed"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// Name is what users call this host.
const Name = "opencode"

func folder(home install.Home) string {
	return filepath.Join(home.Path("XDG_CONFIG_HOME", string(home), ".config"), "opencode")
}

//go:embed opencode.js
var plugin embed.FS

// Adapter changes no settings: OpenCode loads every script that is directly in its plugins folder.
func Adapter(home install.Home) install.Adapter {
	a := loadedFrom(folder(home))
	a.Project = func(root string) install.Adapter { return loadedFrom(filepath.Join(root, ".opencode")) }
	a.Managed = managed
	return a
}

func pluginIn(dir string) install.Adapter {
	return install.Adapter{
		Name: Name, Dir: dir, Program: "opencode", PluginDir: filepath.Join(dir, "plugins", "bdsl"),
		Own: plugin, Files: []string{"package.json", "common.js", "client.js", "means.js", "messages.js", "opencode.js"},
		Obstacles: func(string) []string {
			if pure := strings.ToLower(os.Getenv("OPENCODE_PURE")); pure == "1" || pure == "true" {
				return []string{"plugins are off; unset OPENCODE_PURE"}
			}
			return nil
		},
	}
}

func loadedFrom(dir string) install.Adapter {
	a := pluginIn(dir)
	a.Entry = a.PluginDir + ".js"
	a.EntryText = func(install.Setup) []byte {
		return []byte("// " + install.Signature + "\n" + `export { default } from "./bdsl/opencode.js";` + "\n")
	}
	return a
}

// managed lists the plugin in the machine's settings, which have no plugins folder.
func managed() install.Adapter {
	usual := install.MachineDir("/etc/opencode", "/Library/Application Support/opencode", "opencode")
	a := pluginIn(cmp.Or(os.Getenv("OPENCODE_TEST_MANAGED_CONFIG_DIR"), usual))
	script := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(a.PluginDir), "/") + "/opencode.js"}).String()
	listed := func(config *jsonedit.Document) int {
		return slices.IndexFunc(config.At("plugin").List(), func(item *jsonedit.Value) bool { return item.Text() == script })
	}
	a.Config = filepath.Join(a.Dir, "opencode.json")
	a.Enable = func(config *jsonedit.Document, _ install.Setup) {
		if listed(config) < 0 {
			config.Append(script, "plugin")
		}
	}
	a.Disable = func(config *jsonedit.Document) {
		if i := listed(config); i >= 0 {
			config.Delete("plugin", i)
		}
	}
	return a
}
