package hosts

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// Hosts returns the hosts that have an adapter, in the folders where each looks for its settings.
func Hosts() ([]Host, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	setting := func(variable string, fallback ...string) string {
		path := os.Getenv(variable)
		if path == "~" || strings.HasPrefix(path, "~/") {
			path = home + path[1:]
		}
		return cmp.Or(path, filepath.Join(fallback...))
	}
	openClawDir := setting("OPENCLAW_STATE_DIR", setting("OPENCLAW_HOME", home), ".openclaw")
	return []Host{
		claudeCode(setting("CLAUDE_CONFIG_DIR", home, ".claude")),
		pi(setting("PI_CODING_AGENT_DIR", home, ".pi", "agent")),
		openClaw(openClawDir, setting("OPENCLAW_CONFIG_PATH", openClawDir, "openclaw.json")),
	}, nil
}

// pi loads whatever is in its extensions folder.
func pi(dir string) Host {
	return Host{
		Name: "pi", Dir: dir, pluginDir: filepath.Join(dir, "extensions", "bdsl"),
		files: []string{"package.json", "common.js", "client.js", "messages.js", "pi.js"},
	}
}

func openClaw(dir, config string) Host {
	return Host{
		Name: "openclaw", Dir: dir, pluginDir: filepath.Join(dir, "extensions", "bdsl"), config: config,
		files: []string{"package.json", "openclaw.plugin.json", "common.js", "client.js", "messages.js", "openclaw.js"},
		enable: func(config *jsonedit.Document, _ Setup) {
			config.Set(true, "plugins", "entries", "bdsl", "enabled")
			// Without this, prompts and usage silently never reach the plugin.
			config.Set(true, "plugins", "entries", "bdsl", "hooks", "allowConversationAccess")
			// An empty list allows every plugin, so it must not get a first entry.
			if allow := config.At("plugins", "allow"); len(allow.List()) > 0 && indexOfPlugin(allow) < 0 {
				config.Append("bdsl", "plugins", "allow")
			}
		},
		disable: func(config *jsonedit.Document) {
			config.Delete("plugins", "entries", "bdsl")
			if allow := config.At("plugins", "allow"); len(allow.List()) > 1 {
				config.Delete("plugins", "allow", indexOfPlugin(allow))
			}
		},
		obstacles: func(string) (found []string) {
			plugins := readSettings(config).At("plugins")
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
