// Package belief is exact Bayesian averaging over which features matter to a yes-or-no rate, or to a [Joint].
//
// A structure is a subset of the features, written as a bit mask. It groups
// contexts into cells by their values on that subset, and each cell has its own
// Beta rate. An Average keeps one weight for each structure and the counts of
// each context, but no table of cells: a query sorts the contexts by which
// features agree with its own, and one superset-sum pass gives its cell in every structure.
package belief

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// MaxFeatures bounds the 2^n structures of an Average.
const MaxFeatures = 16

// refitRows is about where one refit becomes cheaper than an update for each row.
const refitRows = 64

// A Prior gives each cell a Beta(Alpha, Beta) rate, and each feature the chance Edge of mattering.
type Prior struct{ Alpha, Beta, Edge float64 }

// Counts is evidence, which may be fractional.
type Counts struct{ Yes, No float64 }

// Plus returns the sum of two counts.
func (c Counts) Plus(d Counts) Counts { return Counts{c.Yes + d.Yes, c.No + d.No} }

// Total returns the yeses and the noes together.
func (c Counts) Total() float64 { return c.Yes + c.No }

func (c Counts) minus(d Counts) Counts { return Counts{c.Yes - d.Yes, c.No - d.No} }
func (c Counts) floored() Counts       { return Counts{max(0, c.Yes), max(0, c.No)} }

// A Row is the evidence of one context.
type Row struct {
	Context []uint16 // value indices in feature order
	Outcome uint16   // which of several was seen
	Counts
}

// An Average is a posterior over structures. It is immutable and safe for concurrent use.
// Its methods panic on a context of the wrong length.
type Average struct {
	*model
	seen       []entry   // one for each context
	logWeights []float64 // by structure, not normalised
	weights    []float64 // by structure, summing to 1
}

// A model is what an Average shares with those made from it.
type model struct {
	features   int
	prior      Prior
	likelihood *likelihood
	workspaces sync.Pool
}

type entry struct {
	key key
	Counts
}

// Fit conditions the prior on rows. Rows of one context add up.
func Fit(features int, prior Prior, rows []Row) (*Average, error) {
	return fit(features, prior, rows, newLikelihood)
}

func fit(features int, prior Prior, rows []Row, scoring func(Prior) *likelihood) (*Average, error) {
	switch {
	case features < 0 || features > MaxFeatures:
		return nil, fmt.Errorf("a belief has at most %d features, not %d", MaxFeatures, features)
	case !(prior.Alpha > 0 && prior.Beta > 0 && isFinite(prior.Alpha+prior.Beta)):
		return nil, errors.New("the prior's parameters must be positive and finite")
	case !(prior.Edge >= 0 && prior.Edge <= 1):
		return nil, errors.New("the edge prior must be between 0 and 1")
	}
	a := &Average{model: &model{features: features, prior: prior, likelihood: scoring(prior)}}
	var total Counts
	for _, row := range rows {
		if len(row.Context) != features {
			return nil, fmt.Errorf("a context has %d values for %d features", len(row.Context), features)
		}
		total = total.Plus(row.Counts)
		if row.Yes < 0 || row.No < 0 || !(total.Total() < maxEvidence || a.likelihood.amounts && isFinite(total.Total())) {
			return nil, fmt.Errorf("counts must not be negative, and must sum to less than %g", maxEvidence)
		}
	}
	a.workspaces.New = func() any { return newWorkspace(features) }
	a.refit(rows)
	a.normalise()
	return a, nil
}

// With returns a with more evidence. Negative counts withdraw evidence, down to
// none in that context. Counts must be finite.
func (a *Average) With(rows ...Row) *Average {
	next := &Average{model: a.model, seen: slices.Clone(a.seen)}
	if len(rows) > refitRows {
		next.refit(rows)
	} else {
		next.logWeights = slices.Clone(a.logWeights)
		for _, row := range rows {
			next.update(row)
		}
	}
	next.normalise()
	return next
}

// At returns what was seen in exactly this context.
func (a *Average) At(context []uint16) Counts {
	if i := a.find(a.pack(context)); i >= 0 {
		return a.seen[i].Counts
	}
	return Counts{}
}

// Besides reports whether any other context has evidence.
func (a *Average) Besides(context []uint16) bool {
	k := a.pack(context)
	return slices.ContainsFunc(a.seen, func(e entry) bool { return e.key != k && e.Total() > 0 })
}

// Edges returns, for each feature, the probability that it matters.
func (a *Average) Edges() []float64 { return edges(a.features, a.weights) }

func edges(features int, weights []float64) []float64 {
	edges := make([]float64, features)
	for structure, weight := range weights {
		for rest := uint(structure); rest != 0; rest &= rest - 1 {
			edges[bits.TrailingZeros(rest)] += weight
		}
	}
	return edges
}

func (a *Average) find(k key) int {
	return slices.IndexFunc(a.seen, func(e entry) bool { return e.key == k })
}

// update reweighs each structure by the one cell that row falls in.
func (a *Average) update(row Row) {
	k := a.pack(row.Context)
	i := a.find(k)
	if i < 0 {
		i, a.seen = len(a.seen), append(a.seen, entry{key: k})
	}
	after := a.seen[i].Plus(row.Counts).floored()
	work := a.gather(k)
	defer a.workspaces.Put(work)
	floats.Add(a.logWeights, a.shift(work, after.minus(a.seen[i].Counts), math.Inf(-1)))
	a.seen[i].Counts = after
}

func (a *Average) refit(rows []Row) {
	index := make(map[key]int, len(a.seen)+len(rows))
	for i, e := range a.seen {
		index[e.key] = i
	}
	for _, row := range rows {
		k := a.pack(row.Context)
		i, known := index[k]
		if !known {
			i, a.seen = len(a.seen), append(a.seen, entry{key: k})
			index[k] = i
		}
		a.seen[i].Counts = a.seen[i].Plus(row.Counts).floored()
	}
	a.seen = slices.DeleteFunc(a.seen, func(e entry) bool { return e.Counts == Counts{} })

	scored := a.seen
	if a.prior.Edge == 1 {
		scored = nil // only one structure is possible, whatever the evidence
	}
	a.logWeights = a.logLikelihoods(scored)
	logPriors := make([]float64, a.features+1)
	for size := range logPriors {
		logPriors[size] = logPower(a.prior.Edge, size) + logPower(1-a.prior.Edge, a.features-size)
	}
	for structure := range a.logWeights {
		a.logWeights[structure] += logPriors[bits.OnesCount(uint(structure))]
	}
}

func (a *Average) normalise() {
	a.weights = slices.Clone(a.logWeights)
	softmax(a.weights)
}

// softmax turns log weights into probabilities, in place.
func softmax(weights []float64) {
	top := floats.Max(weights)
	for i, w := range weights {
		weights[i] = math.Exp(w - top)
	}
	floats.Scale(1/floats.Sum(weights), weights)
}

// logPower is log(x^n), where 0^0 is 1.
func logPower(x float64, n int) float64 {
	if n == 0 {
		return 0
	}
	return float64(n) * math.Log(x)
}

func isFinite(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) }
