package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPrintedSecretIsMaskedThoughItsCallIsLost(t *testing.T) {
	policy := compile(t, "")
	restart := func(e *Engine) *Engine { return New(policy, e.options) }
	crowd := func(e *Engine) *Engine {
		for i := range maxPending {
			send(t, e, `{"type": "call", "id": "later %d", "tool": "Read", "input": {"file_path": "%d.go"}}`, i, i)
		}
		return e
	}
	for _, test := range []struct {
		name       string
		omitInputs bool
		padding    int
		lose       func(*Engine) *Engine
		exact      bool
	}{
		{"not stored", true, 0, restart, true},
		{"stored in part", false, maxStoredInput, restart, true},
		{"crowded out", false, 0, crowd, true},
		{"crowded out before a restart", false, 0, func(e *Engine) *Engine { return restart(crowd(e)) }, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := New(policy, Options{Journal: &memoryJournal{}, OmitInputs: test.omitInputs, Repeatable: true})
			call := `{"type": "call", "id": %q, "tool": %q, "input": {"command": "` + strings.Repeat(" ", test.padding) + `%s"}}`
			send(t, e, call, "shell", "Bash", "echo $DB_PASSWORD")
			send(t, e, call, "server", "mcp__box__run_command", "echo $DB_PASSWORD")
			send(t, e, call, "plain", "Bash", "echo $GREETING")
			e = test.lose(e)
			output := func(id string) any {
				return send(t, e, `{"type": "result", "id": %q, "output": "Opensesame"}`, id).Output
			}
			for _, id := range []string{"shell", "server", "shell"} {
				assert.Contains(t, fmt.Sprint(output(id)), "[masked ", id)
			}
			if test.exact {
				assert.Nil(t, output("plain"))
			}
		})
	}
}
