package belief

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Structures whose log weights are this far below the highest do not, all together, change a float64.
const negligible = 50

// A Cell is one component of a mixture of Betas.
type Cell struct{ Weight, Alpha, Beta float64 }

// Moments returns the mean and variance of the rate in a context, as if the
// evidence without had never been seen there. No more is taken away than was seen.
func (a *Average) Moments(context []uint16, without Counts) (mean, variance float64) {
	work := a.gather(a.pack(context))
	defer a.workspaces.Put(work)

	own := work.cells[len(work.cells)-1]
	without = Counts{min(without.Yes, own.Yes), min(without.No, own.No)}.floored()
	weights := a.weights
	if without != (Counts{}) {
		// No structure loses weight, so one that cannot gain enough to count need not be scored.
		floor := floats.Max(a.logWeights) - negligible - a.likelihood.mostSurprise(without, work.cells[0])
		weights = a.shift(work, Counts{}.minus(without), floor)
		floats.Add(weights, a.logWeights)
		softmax(weights)
	}

	var square float64
	for structure, cell := range work.cells {
		yes := a.prior.Alpha + (cell.Yes - without.Yes)
		total := yes + a.prior.Beta + (cell.No - without.No)
		share := weights[structure] * yes / total
		mean += share
		square += share * (yes + 1) / (total + 1)
	}
	return mean, max(0, square-mean*mean)
}

// Leading returns the feature that does most to move a context's rate away from that of all contexts, or -1.
// It is the one whose value, if every structure forgot it, would bring the rate furthest back.
func (a *Average) Leading(context []uint16) int {
	work := a.gather(a.pack(context))
	defer a.workspaces.Put(work)

	return leading(a.features, func(forgotten int) []float64 {
		var mean float64
		for structure, weight := range a.weights {
			cell := work.cells[structure&^forgotten]
			mean += weight * (a.prior.Alpha + cell.Yes) / (a.prior.Alpha + a.prior.Beta + cell.Total())
		}
		return []float64{mean}
	})
}

func leading(features int, means func(forgotten int) []float64) int {
	here := means(0)
	from := func(forgotten int) []float64 {
		there := means(forgotten)
		return floats.SubTo(there, here, there)
	}
	away := from(1<<features - 1)
	feature, most := -1, 1e-12*floats.Dot(here, here) // less is rounding
	for f := range features {
		if moved := floats.Dot(from(1<<f), away); moved > most {
			feature, most = f, moved
		}
	}
	return feature
}

// Cells returns the rate in a context as an exact mixture of distinct Betas.
func (a *Average) Cells(context []uint16) []Cell {
	work := a.gather(a.pack(context))
	defer a.workspaces.Put(work)

	var mixture []Cell
	index := map[Counts]int{}
	for structure, counts := range work.cells {
		weight := a.weights[structure]
		if i, known := index[counts]; known {
			mixture[i].Weight += weight
		} else if weight > 0 {
			index[counts] = len(mixture)
			mixture = append(mixture, Cell{weight, a.prior.Alpha + counts.Yes, a.prior.Beta + counts.No})
		}
	}
	return mixture
}

// A workspace holds one query's values, by structure.
type workspace struct {
	cells  []Counts
	shifts []float64
}

func newWorkspace(features int) *workspace {
	return &workspace{make([]Counts, 1<<features), make([]float64, 1<<features)}
}

// gather finds the cell that holds k in every structure. The caller returns the workspace to the pool.
func (a *Average) gather(k key) *workspace {
	work := a.workspaces.Get().(*workspace)
	clear(work.cells)
	a.bucket(k, work.cells)
	sumSupersets(work.cells)
	return work
}

// sumSupersets adds to each mask's counts those of the masks that contain it, two bits a pass.
func sumSupersets(cells []Counts) {
	step := 1
	for ; 4*step <= len(cells); step *= 4 {
		for block := 0; block < len(cells); block += 4 * step {
			for i := block; i < block+step; i++ {
				both := cells[i+3*step]
				high := cells[i+2*step].Plus(both)
				low := cells[i+step]
				cells[i] = cells[i].Plus(low).Plus(high)
				cells[i+step] = low.Plus(both)
				cells[i+2*step] = high
			}
		}
	}
	for i, high := range cells[step:] {
		cells[i] = cells[i].Plus(high)
	}
}

// shift returns how each structure's log weight moves when its gathered cell gains change.
// Those whose log weight is below floor lose it all.
func (a *Average) shift(w *workspace, change Counts, floor float64) []float64 {
	for structure, cell := range w.cells {
		switch coarser := structure & (structure - 1); {
		case a.logWeights[structure] < floor:
			w.shifts[structure] = math.Inf(-1)
		case structure > 0 && cell == w.cells[coarser] && a.logWeights[coarser] >= floor:
			w.shifts[structure] = w.shifts[coarser]
		default:
			w.shifts[structure] = a.likelihood.log(cell.Plus(change).floored()) - a.likelihood.log(cell)
		}
	}
	return w.shifts
}
