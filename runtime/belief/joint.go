package belief

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Joint is the structure average of a belief that is not a yes or a no. It is immutable.
//
// Over several outcomes, each cell has a Dirichlet. That is a chain of independent Betas, each of one outcome
// against all the later ones, so the links' log likelihoods add up to the Dirichlet's, in whatever order they come.
//
// Over an amount, a row's Yes is a total and its No the number of cases. Amounts are taken to be exponential about
// their cell's mean, so that nothing depends on their unit.
type Joint struct {
	links   []*Average
	alphas  []float64 // nil for an amount
	weights []float64 // by structure, summing to 1
}

// FitOutcomes conditions a Dirichlet on rows, each of which counts its Outcome in Yes.
func FitOutcomes(features int, alphas []float64, edge float64, rows []Row) (*Joint, error) {
	if len(alphas) < 2 {
		return nil, errors.New("a belief needs at least two outcomes")
	}
	j := &Joint{alphas: alphas}
	for i, alpha := range alphas[:len(alphas)-1] {
		link, err := Fit(features, Prior{alpha, floats.Sum(alphas[i+1:]), edge}, j.forLink(i, rows))
		if err != nil {
			return nil, err
		}
		j.links, edge = append(j.links, link), 0.5 // which favours no structure, so that their prior counts once
	}
	return j.weighed(), nil
}

// FitAmount conditions on rows a prior whose mean is Alpha / Beta, and which is worth Alpha cases.
func FitAmount(features int, prior Prior, rows []Row) (*Joint, error) {
	link, err := fit(features, prior, rows, newAmountLikelihood)
	if err != nil {
		return nil, err
	}
	return (&Joint{links: []*Average{link}}).weighed(), nil
}

func (j *Joint) forLink(link int, rows []Row) (linked []Row) {
	for _, row := range rows {
		if int(row.Outcome) > link {
			row.Counts = Counts{No: row.Yes}
		}
		if int(row.Outcome) >= link {
			linked = append(linked, row)
		}
	}
	return linked
}

func (j *Joint) weighed() *Joint {
	j.weights = slices.Clone(j.links[0].logWeights)
	for _, link := range j.links[1:] {
		floats.Add(j.weights, link.logWeights)
	}
	softmax(j.weights)
	return j
}

// With is like [Average.With].
func (j *Joint) With(rows ...Row) *Joint {
	next := &Joint{alphas: j.alphas}
	for i, link := range j.links {
		next.links = append(next.links, link.With(j.forLink(i, rows)...))
	}
	return next.weighed()
}

// Edges is like [Average.Edges].
func (j *Joint) Edges() []float64 { return edges(j.links[0].features, j.weights) }

// Besides is like [Average.Besides].
func (j *Joint) Besides(context []uint16) bool { return j.links[0].Besides(context) }

// Leading is like [Average.Leading].
func (j *Joint) Leading(context []uint16) int {
	cells := j.gather(context)
	return leading(j.links[0].features, func(forgotten int) []float64 {
		means, _ := j.moments(cells, forgotten)
		return means
	})
}

// Moments returns each outcome's expected share in a context, or the one expected amount. The strength
// is how many cases a Dirichlet, or a Gamma, with the same means and the same variance in all is worth.
func (j *Joint) Moments(context []uint16) (means []float64, strength float64) {
	means, square := j.moments(j.gather(context), 0)
	squared := floats.Dot(means, means)
	variance := max(0, square-squared)
	if j.alphas == nil {
		return means, squared / variance
	}
	return means, (1-squared)/variance - 1
}

// gather returns a context's cell, by link and then by structure.
func (j *Joint) gather(context []uint16) (cells [][]Counts) {
	for _, link := range j.links {
		work := link.gather(link.pack(context))
		cells = append(cells, slices.Clone(work.cells))
		link.workspaces.Put(work)
	}
	return cells
}

// moments returns the means, and the sum of the expected squares, with some features taken out of every structure.
func (j *Joint) moments(cells [][]Counts, forgotten int) (means []float64, square float64) {
	means = make([]float64, max(1, len(j.alphas)))
	first := j.links[0]
	for structure, weight := range j.weights {
		structure &^= forgotten
		if j.alphas == nil {
			cases := first.prior.Alpha + cells[0][structure].No
			mean := (first.likelihood.beta + cells[0][structure].Yes) / cases
			means[0], square = means[0]+weight*mean, square+weight*mean*mean*(1+1/cases)
			continue
		}
		total := first.prior.Alpha + first.prior.Beta + cells[0][structure].Total()
		for i, alpha := range j.alphas {
			if i < len(cells) {
				alpha += cells[i][structure].Yes
			} else {
				alpha += cells[i-1][structure].No
			}
			share := weight * alpha / total
			means[i], square = means[i]+share, square+share*(alpha+1)/(total+1)
		}
	}
	return means, square
}
