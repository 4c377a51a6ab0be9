package store

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

func summed(tallies []engine.Tally) map[string][2]float64 {
	sums := map[string][2]float64{}
	for _, t := range tallies {
		key := fmt.Sprint(t.Belief, t.Subject, t.Context)
		if sums[key] = [2]float64{sums[key][0] + t.Yes, sums[key][1] + t.No}; sums[key] == [2]float64{} {
			delete(sums, key)
		}
	}
	return sums
}

func TestTalliesAreTheSumOfTheLatestEvidence(t *testing.T) {
	s := open(t, t.TempDir())
	latest := map[string]engine.Evidence{}
	var learned []engine.Tally
	rapid.Check(t, func(t *rapid.T) {
		e := evidence(rapid.StringMatching(`[a-f]{1,2}`).Draw(t, "key"), rapid.SampledFrom([]string{"shell", "edit"}).Draw(t, "kind"),
			float64(rapid.IntRange(0, 4).Draw(t, "yes"))/2, 1, noon.Add(time.Duration(rapid.IntRange(0, 3).Draw(t, "time"))*time.Hour))
		e.Subject = rapid.SampledFrom([]string{"", "small"}).Draw(t, "subject")
		imported, err := s.Import([]engine.Evidence{e})
		require.NoError(t, err)
		learned = append(learned, imported.Changes...)
		if old, ok := latest[e.Key]; !ok || !e.Time.Before(old.Time) && !assert.ObjectsAreEqual(old.Tally, e.Tally) {
			latest[e.Key] = e
		}

		var want []engine.Tally
		for _, e := range latest {
			want = append(want, e.Tally)
		}
		stored, err := s.Tallies()
		require.NoError(t, err)
		assert.Equal(t, summed(want), summed(stored))
		assert.Equal(t, summed(want), summed(learned))
	})
	assert.ElementsMatch(t, slices.Collect(maps.Values(latest)), all(t, s.Evidence()))
}

func TestALiveAnswerReplacesWhateverItsTime(t *testing.T) {
	s := open(t, t.TempDir())
	later := evidence("k", "edit", 0, 1, noon.Add(-time.Hour))
	require.NoError(t, s.Append(answer(evidence("k", "shell", 1, 0, noon))))
	require.NoError(t, s.Append(answer(later)))
	tallies, err := s.Tallies()
	require.NoError(t, err)
	assert.Equal(t, []engine.Tally{later.Tally}, tallies)
}

func TestAnExportImportsOnce(t *testing.T) {
	var export []engine.Evidence
	for i := range 2*rowsPerPage + 1 {
		export = append(export, evidence(fmt.Sprintf("%04d", i), "shell", 1, 0, noon))
	}
	s := open(t, t.TempDir())
	_, err := s.Import(append(export, evidence("negative", "shell", -1, 0, noon)))
	assert.ErrorIs(t, err, ErrBadEvidence)
	first, err := s.Import(export)
	require.NoError(t, err)
	assert.Equal(t, len(export), first.Added)
	second, err := s.Import(all(t, s.Evidence()))
	require.NoError(t, err)
	assert.Equal(t, Imported{Known: len(export)}, second)
	assert.Equal(t, export, all(t, s.Evidence()))
}
