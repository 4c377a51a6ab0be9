// Package openclaw installs bdsl into OpenClaw, and reads its databases of transcripts. openclaw.js translates its events.
package openclaw

import (
	"embed"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/pi"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// Name is what users call this host.
const Name = pi.OpenClaw

func folder(home install.Home) string {
	return home.Path("OPENCLAW_STATE_DIR", home.Path("OPENCLAW_HOME", string(home)), ".openclaw")
}

//go:embed openclaw.js openclaw.plugin.json
var plugin embed.FS

// Adapter is a plugin, which OpenClaw's settings must enable.
func Adapter(home install.Home) install.Adapter {
	dir := folder(home)
	config := home.Path("OPENCLAW_CONFIG_PATH", dir, "openclaw.json")
	return install.Adapter{
		Name: Name, Dir: dir, Program: "openclaw", PluginDir: filepath.Join(dir, "extensions", "bdsl"), Config: config,
		Own: plugin, Files: []string{"package.json", "openclaw.plugin.json", "common.js", "client.js", "means.js", "messages.js", "openclaw.js"},
		Enable: func(config *jsonedit.Document, _ install.Setup) {
			config.Set(true, "plugins", "entries", "bdsl", "enabled")
			// Without this, prompts and usage silently never reach the plugin.
			config.Set(true, "plugins", "entries", "bdsl", "hooks", "allowConversationAccess")
			// An empty list allows every plugin, so it must not get a first entry.
			if allow := config.At("plugins", "allow"); len(allow.List()) > 0 && indexOfPlugin(allow) < 0 {
				config.Append("bdsl", "plugins", "allow")
			}
		},
		Disable: func(config *jsonedit.Document) {
			config.Delete("plugins", "entries", "bdsl")
			if allow := config.At("plugins", "allow"); len(allow.List()) > 1 {
				config.Delete("plugins", "allow", indexOfPlugin(allow))
			}
		},
		Obstacles: func(string) (found []string) {
			plugins := install.ReadSettings(config).At("plugins")
			if plugins.At("enabled").Text() == "false" {
				found = append(found, "all plugins are off; remove plugins.enabled in "+config)
			}
			if indexOfPlugin(plugins.At("deny")) >= 0 {
				found = append(found, "the plugin is denied; remove bdsl from plugins.deny in "+config)
			}
			if plugins.At("entries", "credence-pi", "enabled").Text() == "true" {
				found = append(found, "two plugins govern each call; set plugins.entries.credence-pi.enabled to false in "+config)
			}
			return found
		},
	}
}

func indexOfPlugin(list *jsonedit.Value) int {
	return slices.IndexFunc(list.List(), func(id *jsonedit.Value) bool { return id.Text() == "bdsl" })
}
