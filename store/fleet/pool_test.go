package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

func TestRowsWithAndWithoutKindsAddUp(t *testing.T) {
	var tallies []engine.Tally
	require.NoError(t, wirejson.Unmarshal([]byte(`[
		{"belief": "jev-reliability", "context": {"answer": "0.8-1.0", "judge": "harm"}, "yes": 1, "no": 0.5},
		{"kind": "ledger", "belief": "jev-reliability", "context": {"answer": "0.8-1.0", "judge": "harm"}, "yes": 2, "no": 0.25},
		{"belief": "link-reliability", "context": {"weather": "rain"}, "yes": 1, "no": 0},
		{"belief": "used seconds", "subject": "small", "context": {}, "yes": 12, "no": 2}]`), &tallies))
	shared, unfit := project(tallies, func(t engine.Tally) (engine.Tally, bool) { return t, true })
	assert.ElementsMatch(t, []engine.Tally{
		{Kind: engine.Ledger, Belief: "jev-reliability", Context: map[string]string{"answer": "0.8-1.0", "judge": "harm"}, Yes: 3, No: 0.75},
		{Kind: engine.Counts, Belief: "link-reliability", Context: map[string]string{"weather": "rain"}, Yes: 1},
	}, shared.sorted())
	assert.Empty(t, unfit)
}
