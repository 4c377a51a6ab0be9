package world_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/runtime/world"
)

func TestARecordGivesTheSameFacts(t *testing.T) {
	fetches := 0
	learn := func(f *world.Facts) (all []any) {
		for _, name := range []string{"exists", "kind", "text", "leads", "kind"} {
			value, err := world.Fact(f, world.Key{"files", "/a", name}, func() (string, error) {
				fetches++
				return name, map[string]error{"text": errors.New("too large"), "leads": world.ErrUnknown}[name]
			})
			if all = append(all, value); err != nil {
				all[len(all)-1] = err.Error()
			}
		}
		return all
	}
	first := &world.Facts{Supplied: map[string]any{"files": map[string]any{"/a": map[string]any{"exists": 1.0}}}}
	want := []any{`the world.files["/a"].exists that was supplied is of the wrong type`, "kind", "too large", `world.files["/a"].leads is unknown here`, "kind"}
	require.Equal(t, want, learn(first))
	assert.Equal(t, 3, fetches)
	assert.Equal(t, want, learn(&world.Facts{Supplied: first.Record()}))
	assert.Equal(t, 4, fetches, "only what was unknown is asked for again")
	assert.Len(t, first.Supplied["files"].(map[string]any)["/a"], 1)
}
