// Package pi installs bdsl into pi, and reads its transcripts. pi.js translates its events.
package pi

import (
	"embed"
	"path/filepath"

	"github.com/bdsl-lang/bdsl/hosts/install"
)

// Name is what users call this host.
const Name = "pi"

func folder(home install.Home) string {
	return home.Path("PI_CODING_AGENT_DIR", string(home), ".pi/agent")
}

//go:embed pi.js context.js
var extension embed.FS

// Adapter changes no settings: pi loads whatever is in its extensions folder.
func Adapter(home install.Home) install.Adapter {
	a := extensionIn(folder(home))
	a.Project = func(root string) install.Adapter { return extensionIn(filepath.Join(root, ".pi")) }
	return a
}

func extensionIn(dir string) install.Adapter {
	return install.Adapter{
		Name: Name, Dir: dir, Program: "pi", PluginDir: filepath.Join(dir, "extensions", "bdsl"),
		Own: extension, Files: []string{"package.json", "common.js", "client.js", "means.js", "messages.js", "context.js", "pi.js"},
	}
}
