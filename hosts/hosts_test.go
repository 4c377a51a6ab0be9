package hosts

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/hosts/codex"
	"github.com/bdsl-lang/bdsl/hosts/hook/pipe"
	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

func TestThePipeKnowsEveryHookedHost(t *testing.T) {
	assert.Equal(t, Hooked(), pipe.Hosts())
}

func TestTwoFormatsCannotShareAField(t *testing.T) {
	assert.PanicsWithValue(t, `two formats have the field "payload"; it belongs in transcript.Row`, func() {
		transcript.Open(append(Formats(), codex.Transcripts), nil, nil)
	})
}

// Installing again changes nothing, and uninstalling leaves no hook, whatever a host's settings hold.
func FuzzSettings(f *testing.F) {
	f.Add(`{"model": "a", "hooks": {"Stop": [{"hooks": [{"command": "mine"}]}], "stop": [{"command": "mine"}]}, "plugins": {"allow": ["b"]}}`)
	f.Add("{ // Mine.\r\n hooks: {PreToolUse: [{matcher: 'Bash', hooks: []},], /* none */ BeforeTool: []}, version: 2,\r\n}")
	dir := f.TempDir()
	setup := install.Setup{Binary: "/opt/installed-here", Policy: dir, State: dir}
	f.Fuzz(func(t *testing.T, text string) {
		for _, h := range all {
			adapter := h.adapter(install.Home(dir))
			config, err := jsonedit.Parse([]byte(text))
			if err != nil || adapter.Enable == nil || strings.Contains(text, setup.Binary) {
				continue
			}
			adapter.Enable(config, setup)
			once, err := config.Bytes()
			if err != nil {
				continue
			}
			require.True(t, json.Valid(once) || !json.Valid([]byte(text)), "%s", once)
			adapter.Enable(config, setup)
			twice, err := config.Bytes()
			require.NoError(t, err)
			require.Equal(t, string(once), string(twice))

			adapter.Disable(config)
			removed, err := config.Bytes()
			require.NoError(t, err)
			require.NotContains(t, string(removed), setup.Binary)
			require.Equal(t, strings.Count(text, "mine"), strings.Count(string(removed), "mine"), "%s", removed)
			require.True(t, json.Valid(removed) || !json.Valid([]byte(text)), "%s", removed)
		}
	})
}
