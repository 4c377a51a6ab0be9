package install

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// Whatever the paths hold, a hook's line is one command with just those words, and is known again.
func FuzzHookLine(f *testing.F) {
	f.Add("my bin/it's", "$(a) `b`; \"c\"\n")
	f.Add("bdsl'", `'\''`)
	f.Fuzz(func(t *testing.T, binary, folder string) {
		if !utf8.ValidString(binary) || !utf8.ValidString(folder) || strings.ContainsAny(binary+folder, "\x00\r") {
			return
		}
		setup := Setup{Binary: "/" + binary, Policy: "/" + folder, State: "/" + binary}
		line := setup.HookLine("codex")
		require.True(t, IsHookLine(line, "codex", false), line)
		require.Equal(t, setup.Binary, BinaryIn(line))
		commands := shell.Parse("run "+line, "/", "/home/dev")
		require.Len(t, commands, 1, line)
		require.Equal(t, append([]string{setup.Binary}, setup.HookArgs("codex")...), commands[0].Args)
	})
}
