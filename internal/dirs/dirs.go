// Package dirs knows where bdsl keeps a user's policy and state.
// Neither is ever taken from the working directory, which the governed agent controls.
package dirs

import (
	"cmp"
	"os"
	"path/filepath"
)

// Policy returns the user's policy folder.
func Policy() string { return folder("BDSL_POLICY", "XDG_CONFIG_HOME", ".config") }

// State returns the user's state folder.
func State() string { return folder("BDSL_STATE", "XDG_STATE_HOME", ".local/state") }

func folder(setting, xdg, underHome string) string {
	if dir := os.Getenv(setting); dir != "" {
		return dir
	}
	if base := os.Getenv(xdg); filepath.IsAbs(base) {
		return filepath.Join(base, "bdsl")
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(home, string(filepath.Separator)), underHome, "bdsl")
}
