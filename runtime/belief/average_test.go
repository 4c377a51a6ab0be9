package belief

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"pgregory.net/rapid"
)

// byDefinition builds every structure's table of cells.
func byDefinition(prior Prior, rows []Row, query []uint16) (mean, variance float64, edges []float64) {
	var logWeights []float64
	var holding []Counts
	for structure := range 1 << len(query) {
		cellOf := func(context []uint16) (cell [MaxFeatures]uint16) {
			for f, value := range context {
				cell[f] = value * uint16(structure>>f&1)
			}
			return cell
		}
		cells := map[[MaxFeatures]uint16]Counts{}
		for _, row := range rows {
			cells[cellOf(row.Context)] = cells[cellOf(row.Context)].Plus(row.Counts)
		}
		logWeight := 0.0
		for f := range query {
			logWeight += math.Log([]float64{1 - prior.Edge, prior.Edge}[structure>>f&1])
		}
		for _, c := range cells {
			logWeight += mathext.Lbeta(prior.Alpha+c.Yes, prior.Beta+c.No) - mathext.Lbeta(prior.Alpha, prior.Beta)
		}
		logWeights, holding = append(logWeights, logWeight), append(holding, cells[cellOf(query)])
	}
	edges = make([]float64, len(query))
	total := floats.LogSumExp(logWeights)
	for structure, c := range holding {
		w, a, b := math.Exp(logWeights[structure]-total), prior.Alpha+c.Yes, prior.Beta+c.No
		mean += w * a / (a + b)
		variance += w * a * (a + 1) / ((a + b) * (a + b + 1))
		for f := range edges {
			edges[f] += w * float64(structure>>f&1)
		}
	}
	return mean, variance - mean*mean, edges
}

func requireDefinition(t require.TestingT, a *Average, rows []Row, query []uint16) {
	wantMean, wantVariance, wantEdges := byDefinition(a.prior, rows, query)
	mean, variance := a.Moments(query, Counts{})
	require.InDelta(t, wantMean, mean, 1e-9)
	require.InDelta(t, wantVariance, variance, 1e-9)
	require.InDeltaSlice(t, wantEdges, a.Edges(), 1e-9)
	mixed := 0.0
	for _, cell := range a.Cells(query) {
		mixed += cell.Weight * cell.Alpha / (cell.Alpha + cell.Beta)
	}
	require.InDelta(t, wantMean, mixed, 1e-9)
}

func TestAgreesWithDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 9).Draw(t, "features")
		prior := Prior{
			rapid.Float64Range(0.1, 9).Draw(t, "alpha"), rapid.Float64Range(0.1, 9).Draw(t, "beta"),
			rapid.SampledFrom([]float64{0.5, 0.1, 0.9, 0, 1}).Draw(t, "edge"),
		}
		contexts := rapid.SliceOfN(rapid.SampledFrom([]uint16{0, 0, 1, 0x8000, 0xffff}), n, n)
		count := rapid.SampledFrom([]float64{0, 1, 2, 0.3, 17, 511, 2000})
		someRows := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Row {
			return Row{Context: contexts.Draw(t, "context"), Counts: Counts{count.Draw(t, "yes"), count.Draw(t, "no")}}
		}), 1, 20)
		first, later := someRows.Draw(t, "first"), someRows.Draw(t, "later")

		fitted, err := Fit(n, prior, first)
		require.NoError(t, err)
		updated := fitted.With(later...)
		requireDefinition(t, updated, slices.Concat(first, later), contexts.Draw(t, "query"))

		extra := later[0]
		requireDefinition(t, fitted, first, extra.Context)
		requireDefinition(t, fitted.With(extra, Row{Context: extra.Context, Counts: Counts{}.minus(extra.Counts)}), first, extra.Context)
		wantMean, wantVariance := fitted.Moments(extra.Context, Counts{})
		mean, variance := fitted.With(extra).Moments(extra.Context, extra.Counts)
		require.InDelta(t, wantMean, mean, 1e-9)
		require.InDelta(t, wantVariance, variance, 1e-9)
	})
}

func TestMostFeatures(t *testing.T) {
	rows := sample(MaxFeatures, 5, 0.4)
	a, err := Fit(MaxFeatures, Prior{1, 3, 0.5}, rows)
	require.NoError(t, err)
	requireDefinition(t, a, rows, rows[0].Context)
}

func TestManyRowsAtOnce(t *testing.T) {
	rows := sample(6, 3*refitRows, 0.5)
	a, err := Fit(6, Prior{2, 2, 0.5}, rows[:refitRows])
	require.NoError(t, err)
	requireDefinition(t, a.With(rows[refitRows:]...), rows, rows[0].Context)
}

func TestWithdrawalStopsAtNone(t *testing.T) {
	here := []uint16{1}
	a, err := Fit(1, Prior{2, 2, 0.5}, []Row{{here, 0, Counts{1, 2}}, {here, 0, Counts{2, 0}}, {[]uint16{0}, 0, Counts{5, 1}}})
	require.NoError(t, err)
	assert.Equal(t, Counts{3, 2}, a.At(here))
	assert.Zero(t, a.At([]uint16{2}))
	emptied := a.With(Row{Context: here, Counts: Counts{-9, -9}})
	assert.Zero(t, emptied.At(here))
	want, _ := emptied.Moments(here, Counts{})
	got, _ := a.Moments(here, Counts{9, 9})
	assert.InDelta(t, want, got, 1e-12)
}

func TestFitRefuses(t *testing.T) {
	good := Prior{1, 1, 0.5}
	for _, c := range []struct {
		features int
		prior    Prior
		row      Row
		want     string
	}{
		{17, good, Row{}, "at most 16"},
		{0, Prior{0, 1, 0.5}, Row{}, "positive"},
		{0, Prior{1, 1, math.NaN()}, Row{}, "edge"},
		{1, good, Row{}, "0 values for 1"},
		{0, good, Row{Context: nil, Counts: Counts{-1, 0}}, "negative"},
		{0, good, Row{Context: nil, Counts: Counts{0, math.NaN()}}, "sum to"},
	} {
		_, err := Fit(c.features, c.prior, []Row{c.row})
		assert.ErrorContains(t, err, c.want)
	}
}

// sample draws distinct contexts of three-valued features, each off its usual value with the chance unusual.
func sample(features, contexts int, unusual float64) []Row {
	random := rand.New(rand.NewPCG(1, 2))
	var rows []Row
	for drawn := map[[MaxFeatures]uint16]bool{}; len(rows) < contexts; {
		var context [MaxFeatures]uint16
		for f := range features {
			if random.Float64() < unusual {
				context[f] = 1 + uint16(random.IntN(2))
			}
		}
		if !drawn[context] {
			drawn[context] = true
			rows = append(rows, Row{Context: context[:features], Counts: Counts{float64(random.IntN(3 + 9*int(context[0]))), float64(1 + random.IntN(20))}})
		}
	}
	return rows
}

func BenchmarkAverage(b *testing.B) {
	for _, size := range []struct{ features, contexts int }{{7, 300}, {10, 2000}, {14, 3000}} {
		rows := sample(size.features, size.contexts, 0.15)
		a, err := Fit(size.features, Prior{2, 2, 0.5}, rows)
		require.NoError(b, err)
		measure := func(name string, run func()) {
			b.Run(fmt.Sprintf("%s/%dx%d", name, size.features, size.contexts), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					run()
				}
			})
		}
		measure("Fit", func() { _, _ = Fit(size.features, a.prior, rows) })
		measure("With", func() { a.With(rows[0]) })
		measure("Moments", func() { a.Moments(rows[0].Context, Counts{}) })
		measure("MomentsWithout", func() { a.Moments(rows[0].Context, Counts{No: 1}) })
		answered := a.With(Row{Context: rows[0].Context, Counts: Counts{10, 10.5}})
		measure("MomentsWithoutMany", func() { answered.Moments(rows[0].Context, Counts{10, 10.5}) })
	}
}
