package ruling

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
)

// What an agent wrote in a call is only ever data in a ruling's file: it compiles to the same call.
func FuzzQuoting(f *testing.F) {
	f.Add(`{"command": "echo \"a\\b\" 'c' \u0060d\u0060\n", "n": [1, -0.5, 1e300, null, true, {}]}`, "Bash")
	f.Add(`["\u0000\u202e\ud83d\ude00", "\\\"", "a-b //c"]`, "“it's” ;)")
	var cache compiler.Cache
	f.Fuzz(func(t *testing.T, input, name string) {
		var value any
		if name = string([]rune(name)); json.Unmarshal([]byte(input), &value) != nil || name == "" || len(input) > 500 {
			return
		}
		text, faults := lang.Format("a.bdsl", fmt.Appendf(nil, "(test \"t\" (call %s `%s`) (want proceed))", word(name), literal(map[string]any{"v": value})))
		require.Empty(t, faults.String())
		p, faults := compiler.Compile(compiler.Sources{Files: map[string][]byte{"a.bdsl": text}}, compiler.Options{Cache: &cache})
		require.NotNil(t, p, faults.String())
		require.Len(t, p.Tests, 1)
		call := p.Tests[0].Steps[0].Event
		require.Equal(t, name, call.Tool)
		require.Equal(t, map[string]any{"v": value}, call.Input)
	})
}
