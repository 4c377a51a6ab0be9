package shipped_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// Every event of the policy's own tests gets the same reply, to the last word, with no optimisation at all.
func TestNaiveGraphAgrees(t *testing.T) {
	sources, err := compiler.ReadFolder("tests")
	require.NoError(t, err)
	var engines []*engine.Engine
	for _, naive := range []bool{false, true} {
		p, problems := compiler.Compile(sources, compiler.Options{Naive: naive})
		require.Empty(t, problems.String())
		governor := engine.Governor{PolicyDir: "/home/dev/.config/bdsl", StateDir: "/home/dev/.local/state/bdsl"}
		engines = append(engines, engine.New(p, engine.Options{Governor: governor, Frozen: true, Offline: true}))
	}
	named := map[string]bool{}
	for i, test := range engines[0].Policy().Tests {
		for _, step := range test.Steps {
			if step.Want != nil {
				continue
			}
			step.Event.Session = fmt.Sprint(i)
			got, gotErr := engines[0].Handle(new(step.Event))
			want, wantErr := engines[1].Handle(new(step.Event))
			require.NoError(t, gotErr, test.Name)
			require.NoError(t, wantErr, test.Name)
			// The optimiser may add the same numbers in another order.
			assert.InDeltaMapValues(t, want.EU, got.EU, 1e-9, test.Name)
			want.EU, got.EU = nil, nil
			require.Equal(t, want, got, "%v: %s", step.Place, test.Name)
			named[got.Rule] = true
		}
	}
	for _, rule := range engines[0].Policy().Rules {
		assert.True(t, named[rule.Name] || !rule.Shipped(), "no test reaches the rule %s", rule.Name)
	}
}

func TestAllThatIsPublicHasADoc(t *testing.T) {
	for _, d := range compiler.Analyze(compiler.Sources{}, compiler.Options{}).Definitions {
		// A prior has no name, advice is its own description, and a table's stands at its definition.
		if d.Node.Head() != "extend" && !slices.Contains([]string{compiler.PrivateSpace, "prior", "advice"}, d.Space) {
			assert.NotEmpty(t, d.Doc, "%v: %s", d.Place, d.Name)
		}
	}
}
