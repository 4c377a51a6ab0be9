package codex

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

func parse(t testing.TB, text string) *jsonedit.Value {
	document, err := jsonedit.Parse([]byte(text))
	require.NoError(t, err)
	return document.At()
}

func TestTheHashIsCodexsOwn(t *testing.T) {
	handler := parse(t, `{"type": "command", "command": "'/a & é/bdsl' hook codex", "timeout": 30, "onFailure": "block"}`)
	assert.Equal(t, "sha256:4a82d0ec176aca37294e98e0a88a778e88bf3cee72f6d6562dda2cd2d7000e05", placed{event: "pre_tool_use", handler: handler}.hash(), "as hooks/list gave it")
}

func TestAHookThatMovesUpKeepsItsTrust(t *testing.T) {
	const ours, theirs = `{"hooks": [{"type": "command", "command": "bdsl hook codex"}]}`, `{"hooks": [{"command": "mine"}]}`
	text, err := trust{file: "/h", hooks: hooks(true)}.follow([]byte(`[hooks.state."/h:stop:0:0"]
trusted_hash = "ours"

# Mine.
[hooks.state.'/h:stop:1:0']
trusted_hash = "theirs"
`), parse(t, `{"hooks": {"Stop": [`+ours+`, `+theirs+`]}}`), parse(t, `{"hooks": {"Stop": [`+theirs+`]}}`))
	require.NoError(t, err)
	assert.Equal(t, "\n# Mine.\n[hooks.state.\"/h:stop:0:0\"]\ntrusted_hash = \"theirs\"\n", string(text))
}

func TestTrustIsWrittenAndRemovedInTheFilesOwnStyle(t *testing.T) {
	own := trust{file: "/h", hooks: hooks(true)}
	hooked := parse(t, `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "bdsl hook codex"}]}]}}`)
	for _, original := range []string{"", "a = 1\n", "a = 1\r\n", "\ufeffa = 1\n", "\ufeff[a]\r\nb = 1\r\n"} {
		text, err := own.follow([]byte(original), nil, hooked)
		require.NoError(t, err)
		assert.Contains(t, string(text), "trusted_hash")
		assert.Equal(t, strings.Contains(original, "\r\n"), strings.Count(string(text), "\n") == strings.Count(string(text), "\r\n"), "%q", text)
		text, err = own.follow(text, hooked, nil)
		require.NoError(t, err)
		assert.Equal(t, original, string(text))
	}
}

// Whatever else config.toml says is the same once trust is written, and once it is removed.
func FuzzTrust(f *testing.F) {
	f.Add("model = 'a'\n[hooks.state.\"/h:stop:0:0\"]\ntrusted_hash = 'old'\n\n# Mine.\n[b]\nc = [\n[1],\n]\n")
	f.Add("notes = \"\"\"\n[hooks.state.\"/h:stop:0:0\"]\nA line of the notes.\n[end]\n\"\"\"\r\n")
	own := trust{file: "/h", hooks: hooks(true)}
	hooked := parse(f, `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "bdsl hook codex"}]}]}}`)
	rest := func(t *testing.T, text []byte) string {
		all := map[string]any{}
		require.NoError(t, toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &all))
		delete(all, "hooks")
		return fmt.Sprint(all)
	}
	f.Fuzz(func(t *testing.T, text string) {
		trusted, err := own.follow([]byte(text), nil, hooked)
		if err != nil {
			return
		}
		require.Equal(t, rest(t, []byte(text)), rest(t, trusted))
		again, err := own.follow(trusted, hooked, hooked)
		require.NoError(t, err)
		require.Equal(t, string(trusted), string(again))
		if removed, err := own.follow(trusted, hooked, nil); err == nil {
			require.Equal(t, rest(t, trusted), rest(t, removed))
		}
	})
}
