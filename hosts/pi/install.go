// Package pi installs bdsl into pi, and reads its transcripts. pi.js translates its events.
package pi

import (
	"embed"
	"path/filepath"

	"github.com/bdsl-lang/bdsl/hosts/install"
)

// Name is what users call this host.
const Name = "pi"

const dirVariable, usualDir = "PI_CODING_AGENT_DIR", ".pi/agent"

//go:embed pi.js
var extension embed.FS

// Adapter changes no settings: pi loads whatever is in its extensions folder.
func Adapter(home install.Home) install.Adapter {
	dir := home.Path(dirVariable, string(home), usualDir)
	return install.Adapter{
		Name: Name, Dir: dir, PluginDir: filepath.Join(dir, "extensions", "bdsl"),
		Own: extension, Files: []string{"package.json", "common.js", "client.js", "messages.js", "pi.js"},
	}
}
