package claudecode

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

func TestWindowsHooksNeedNoShell(t *testing.T) {
	settings, err := jsonedit.Parse([]byte(`{"hooks": {"Stop": [{"hooks": [
		{"type": "command", "command": "'C:/bin/bdsl.exe' hook claude-code --policy 'C:/a' --state 'C:/b'", "timeout": 30},
		{"type": "command", "command": "bdsl", "args": ["hook", "claude-code", "--policy", "mine", "--state", "mine"]}
	]}]}}`))
	require.NoError(t, err)
	hooks("windows", false).Enable(settings, install.Setup{Binary: `C:\bin\bdsl.exe`, Policy: `C:\old`, State: `C:\b`})
	hooks("windows", false).Enable(settings, install.Setup{Binary: `C:\My bin\bdsl.exe`, Policy: `C:\it's`, State: `C:\b`})

	var commands [][]string
	for _, group := range settings.At("hooks", "Stop").List() {
		for _, h := range group.At("hooks").List() {
			commands = append(commands, append([]string{h.At("command").Text()}, texts(h.At("args"))...))
		}
	}
	assert.Equal(t, [][]string{
		{`C:\My bin\bdsl.exe`, "hook", "claude-code", "--policy", `C:\it's`, "--state", `C:\b`},
		{"bdsl", "hook", "claude-code", "--policy", "mine", "--state", "mine"},
	}, commands)
}
