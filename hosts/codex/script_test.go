package codex

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// A command is read from a script however its string is spelt.
func FuzzLiteralCalls(f *testing.F) {
	f.Add("echo \"a\\b\" 'c' `d`\n\t😀", `tools.apply_patch('\u12\`)
	f.Fuzz(func(t *testing.T, command, rest string) {
		if !utf8.ValidString(command) {
			return
		}
		plain, err := json.Marshal(command)
		require.NoError(t, err)
		var escaped strings.Builder
		for _, unit := range utf16.Encode([]rune(command)) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
		single := strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`).Replace(command)
		for _, literal := range []string{string(plain), `"` + escaped.String() + `"`, "'" + single + "'"} {
			calls := literalCalls("await tools.exec_command({cmd: " + literal + "});" + rest)
			require.NotEmpty(t, calls, literal)
			require.Equal(t, map[string]any{"command": command}, calls[0].input, literal)
		}
	})
}
