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
		{"belief": "link-reliability", "context": {"weather": "rain"}, "yes": 1, "no": 0}]`), &tallies))
	shared, unfit := project(tallies, func(t engine.Tally) (engine.Tally, bool) { return t, true })
	assert.ElementsMatch(t, []engine.Tally{
		{Kind: engine.Ledger, Belief: "jev-reliability", Context: map[string]string{"answer": "0.8-1.0", "judge": "harm"}, Yes: 3, No: 0.75},
		{Kind: engine.Counts, Belief: "link-reliability", Context: map[string]string{"weather": "rain"}, Yes: 1},
	}, shared.sorted())
	assert.Empty(t, unfit)
}

func TestTheCapIsOnAContextsCases(t *testing.T) {
	var tallies []engine.Tally
	require.NoError(t, wirejson.Unmarshal([]byte(`[
		{"belief": "a-cost", "context": {"(amount)": "total"}, "yes": 4000, "no": 20},
		{"belief": "b-cause", "context": {"(outcome)": "bug"}, "yes": 30, "no": 0},
		{"belief": "b-cause", "context": {"(outcome)": "flaky"}, "yes": 10, "no": 0},
		{"belief": "c-fading", "context": {"(at)": "2024-01-01T00:00:00Z"}, "yes": 500, "no": 0},
		{"belief": "c-fading", "context": {"(at)": "2024-02-01T00:00:00Z"}, "yes": 8, "no": 0},
		{"belief": "c-fading", "context": {"(at)": "2024-03-01T00:00:00Z"}, "yes": 0, "no": 6}]`), &tallies))
	shared, _ := project(tallies, func(t engine.Tally) (engine.Tally, bool) { return t, true })
	var counts [][2]float64
	for _, tally := range shared.capped(10).sorted() {
		counts = append(counts, [2]float64{tally.Yes, tally.No})
	}
	assert.ElementsMatch(t, [][2]float64{{2000, 10}, {7.5, 0}, {2.5, 0}, {4, 0}, {0, 6}}, counts)
}
