//go:build hosts

package hosttest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A plugin runs the hook for its first event alone, and its host still exits.
func TestPluginsKeepAConnection(t *testing.T) {
	for _, host := range []struct {
		name, shellTool, plugin string
		install                 func(*world) []string
	}{
		{"claude-code", "Bash", ".claude/skills/bdsl", func(w *world) []string { return []string{installClaudeCode(w), "-p"} }},
		{"pi", "bash", ".pi/agent/extensions/bdsl", func(w *world) []string { return []string{*node, installPi(w), "-p", "--model", "fake/big"} }},
		{"opencode", "bash", ".config/opencode/plugins/bdsl", func(w *world) []string {
			w.bdsl("install", "opencode")
			return []string{setUpOpenCode(w, object{}), "run"}
		}},
	} {
		t.Run(host.name, func(t *testing.T) {
			w := newWorld(t, host.shellTool)
			line := append(host.install(w), "Read the ticket.")
			w.write("counter", fmt.Sprintf("#!/bin/sh\necho >>'%s'\nexec '%s' \"$@\"\n", w.path("runs"), *binary))
			require.NoError(w, os.Chmod(w.path("counter"), 0o700))
			installed, err := os.ReadFile(w.path(host.plugin + "/installed.js"))
			require.NoError(w, err)
			w.write(host.plugin+"/installed.js", strings.Replace(string(installed), *binary, w.path("counter"), 1))

			w.once(w.readTicket, line[0], line[1:]...)
			assert.Contains(w, w.bdsl("log", "--json"), `"type":"usage"`)
			runs, _ := os.ReadFile(w.path("runs"))
			assert.Len(w, runs, 1)
		})
	}
}
