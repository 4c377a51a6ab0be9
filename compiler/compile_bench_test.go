package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
)

func BenchmarkCompile(b *testing.B) {
	for _, lines := range []int{0, 1000, 10_000} {
		var policy strings.Builder
		for i := range lines / 5 {
			fmt.Fprintf(&policy, "(define hosts-%d (list \"a%[1]d.example\" \"b%[1]d.example\"))\n(rule r%[1]d :then ask\n"+
				"  :when `call.commands.exists(c, c.name == 'tool%[1]d' && c.hosts.exists(h, h in hosts_%[1]d))`\n  :reason \"Not there.\")\n\n", i)
		}
		for name, cache := range map[string]*compiler.Cache{"cold": nil, "saved": {}} {
			b.Run(fmt.Sprint(name, "/", lines), func(b *testing.B) {
				_, _ = compiler.Compile(folder(policy.String()), compiler.Options{Cache: cache})
				for i := 0; b.Loop(); i++ {
					compiled, found := compiler.Compile(folder(fmt.Sprint(policy.String(), "(define edit ", i, ")")), compiler.Options{Cache: cache})
					require.NotNil(b, compiled, found.String())
				}
			})
		}
	}
}
