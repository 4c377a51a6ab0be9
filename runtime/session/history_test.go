package session

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// ran records a call and its result.
func ran(h *History, o Outcome) {
	h.call(Run{Tool: "t", Identity: o.Call})
	h.result(o)
}

func TestCyclesAreFoundUpToTheirLimit(t *testing.T) {
	for length, want := range map[uint64]int{1: 2, 2: 2, keptChanges: 2, 2 * keptChanges: 1} {
		var h History
		for range 2 {
			for call := range length {
				ran(&h, Outcome{Call: call + 1, Identity: 7, MayChange: true})
			}
		}
		assert.Equal(t, Repeats{Runs: 2, SameResults: want}, h.Of(1), "a cycle of %d", length)
	}
}

func TestRepeatingACertainChangeDoesNotUndoIt(t *testing.T) {
	var h History
	for range 3 {
		ran(&h, Outcome{Call: 1, Identity: 7})
		ran(&h, Outcome{Call: 2, Identity: 8, Changes: true})
	}
	assert.Equal(t, 0, h.Of(1).SameResults)
	assert.Equal(t, 3, h.Of(2).SameResults)
}
