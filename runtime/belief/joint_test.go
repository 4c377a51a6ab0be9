package belief

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func someRows(random *rand.Rand, outcomes int, counts func() Counts) (rows []Row) {
	for range 30 {
		context := []uint16{uint16(random.IntN(2)), uint16(random.IntN(3)), uint16(random.IntN(2))}
		rows = append(rows, Row{Context: context, Outcome: uint16(random.IntN(outcomes)), Counts: counts()})
	}
	return rows
}

// enumerated works a Dirichlet average out from its definition.
func enumerated(alphas []float64, edge float64, rows []Row, context []uint16) []float64 {
	logBeta := func(xs []float64) (log float64) {
		for _, x := range xs {
			term, _ := math.Lgamma(x)
			log += term
		}
		all, _ := math.Lgamma(floats.Sum(xs))
		return log - all
	}
	means := make([]float64, len(alphas))
	for structure := range 8 {
		cells := map[[3]uint16][]float64{}
		cell := func(context []uint16) []float64 {
			var key [3]uint16
			for f := range key {
				key[f] = context[f] * uint16(structure>>f&1)
			}
			if cells[key] == nil {
				cells[key] = slices.Clone(alphas)
			}
			return cells[key]
		}
		for _, row := range rows {
			cell(row.Context)[row.Outcome] += row.Yes
		}
		weight := 1.0
		for f := range 3 {
			weight *= []float64{1 - edge, edge}[structure>>f&1]
		}
		for _, counts := range cells {
			weight *= math.Exp(logBeta(counts) - logBeta(alphas))
		}
		floats.AddScaled(means, weight/floats.Sum(cell(context)), cell(context))
	}
	floats.Scale(1/floats.Sum(means), means)
	return means
}

func TestOutcomesAreAveragedExactly(t *testing.T) {
	random, alphas := rand.New(rand.NewPCG(1, 2)), []float64{0.5, 2, 1, 3}
	for _, edge := range []float64{0, 0.2, 1} {
		rows := someRows(random, len(alphas), func() Counts { return Counts{Yes: 3 * random.Float64()} })
		fitted, err := FitOutcomes(3, alphas, edge, rows[:20])
		require.NoError(t, err)
		got, _ := fitted.With(rows[20:]...).Moments(rows[0].Context)
		assert.InDeltaSlice(t, enumerated(alphas, edge, rows, rows[0].Context), got, 1e-10)
	}
}

func TestWithNoFeaturesCasesAddUp(t *testing.T) {
	shares, err := FitOutcomes(0, []float64{1, 1, 2}, 0.5, []Row{{Outcome: 1, Counts: Counts{Yes: 6}}})
	require.NoError(t, err)
	means, strength := shares.Moments(nil)
	assert.InDeltaSlice(t, []float64{0.1, 0.7, 0.2, 10}, append(means, strength), 1e-9)

	amount, err := FitAmount(0, Prior{Alpha: 2, Beta: 0.1}, []Row{{Counts: Counts{Yes: 260, No: 3}}})
	require.NoError(t, err)
	means, strength = amount.Moments(nil)
	assert.InDeltaSlice(t, []float64{60, 5}, append(means, strength), 1e-9)
}

func TestAmountsFindTheirFeatureInAnyUnit(t *testing.T) {
	var edges [][]float64
	for _, unit := range []float64{1, 1e6} {
		random := rand.New(rand.NewPCG(3, 4))
		rows := someRows(random, 1, func() Counts { return Counts{Yes: unit * random.ExpFloat64(), No: 1} })
		for i := range rows {
			rows[i].Yes *= 1 + 19*float64(rows[i].Context[2])
		}
		fitted, err := FitAmount(3, Prior{Alpha: 1, Beta: 0.2 / unit, Edge: 0.5}, rows)
		require.NoError(t, err)
		assert.Equal(t, 2, fitted.Leading([]uint16{0, 0, 1}))
		edges = append(edges, fitted.Edges())
	}
	assert.InDeltaSlice(t, edges[0], edges[1], 1e-9)
	assert.Greater(t, edges[0][2], 0.99)
	assert.Less(t, max(edges[0][0], edges[0][1]), 0.5)
}
