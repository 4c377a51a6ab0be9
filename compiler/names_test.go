package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// Whatever the library is given, a policy that had the name first keeps its meaning, and so does the shipped one.
func TestOwnNamesComeFirst(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	conditions := []string{"call.tool == 'paint'", "['a'].any()", "'ab'.substring(1) == 'b'", "answers.refused_shape == 7"}
	source.WriteString("(define answers.refused_shape 7)\n")
	names := map[string]bool{"substring": true, "can_ask": true}
	for _, f := range cellib.Functions() {
		if !celgraph.Reserved(f.Name) && !strings.Contains(f.Name, ".") {
			names[f.Name] = true
		}
	}
	require.Contains(t, names, "before")
	for name := range names {
		fmt.Fprintf(&source, "(fragment %s ((s string)) `s + %q`)\n", strings.ReplaceAll(name, "_", "-"), name)
		conditions = append(conditions, fmt.Sprintf("%s(call.tool) == 'paint%[1]s'", name))
	}
	fmt.Fprintf(&source, "(rule mine :then block :when `%s`)\n", strings.Join(conditions, " && "))
	source.WriteString(`(test "both" (call "paint" ` + "`{}`" + `) (want block) (want-each ask "Bash" "command" "git push --force"))`)

	compiled, found := compiler.Compile(folder(source.String()), compiler.Options{Cache: &cache})
	require.NotNil(t, compiled, found.String())
	assert.Empty(t, engine.RunTests(compiled).String())
}
