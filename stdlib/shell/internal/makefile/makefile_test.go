package makefile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Nothing that follows a rule hides its recipe, unless the reader says that it gave up.
func FuzzRun(f *testing.F) {
	f.Add("A := $(shell ls) $(patsubst %.c,%.o,a.c)\nifeq ($(A),b)\nB += c\nelse\ninclude more\nendif\nfirst: a.o | b\n%.o: %.c ; cc $< -o $@\n")
	f.Add("define T\n$(1): C=$(1)\n\t@rm $$(C:x=y) \\\n\t$(@D)\nendef\n$(foreach t,a b,$(eval $(call T,$t)))\nfirst: a\n.ONESHELL:\n.PHONY: a\nD = $(D)$(D)\n")
	f.Fuzz(func(t *testing.T, text string) {
		left := 1 << 16
		m := New("/app", []string{"first"}, map[string]string{"B": "b"}, Host{
			Read:        func(string) (string, bool) { return "first:\n\tmarker\n\n" + text, true },
			Shell:       func(script string) (string, bool) { return script, len(script)%2 == 0 },
			Environment: func(name string) (string, bool) { return "e", name == "E" },
			Spend: func(bytes int) bool {
				require.GreaterOrEqual(t, bytes, 0)
				left -= bytes
				return left > 0
			},
		})
		m.Include("Makefile")
		var scripts []string
		if err := m.Run(func(script string) { scripts = append(scripts, script) }); err == nil && left > 0 {
			require.Contains(t, strings.Join(scripts, "\n"), "marker")
		}
		require.Zero(t, m.depth)
	})
}
