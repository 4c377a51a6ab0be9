package partial

import (
	"math"
	"slices"
)

const (
	firstReach = 6    // of the first samples, in widths of the prior
	farthest   = 1e9  // that the search for mass goes
	maxBreaks  = 64   // that are located; refinement deals with any more
	maxSamples = 4000 // of a survey
	steepDrop  = 3    // in log height, from a peak to a neighbour that is too far from it
)

// survey samples until every peak and break of the integrand has samples close on either side.
// A posterior may be far from its prior and very much narrower, and no fixed grid would see it.
func (q *quadrature) survey(first sample) {
	steps := int(firstReach / q.spacing)
	for i := -steps; i <= steps; i++ {
		if i == 0 {
			q.samples = append(q.samples, first)
		} else {
			q.samples = append(q.samples, q.sample(first.u+float64(i)*q.spacing))
		}
	}
	q.extend()
	q.findBreaks()
	if q.m.nested == 1 {
		// A narrow likelihood that underflows gives no hint of where it is.
		for math.IsInf(q.top(byWeight), -1) && q.halve(func(int) bool { return true }) {
		}
	}
	for _, height := range heights {
		for q.halve(func(i int) bool { return q.sharpPeak(i, height) || q.sharpPeak(i+1, height) }) {
		}
	}
}

// The two integrals have their mass where these are high.
var heights = [...]func(sample) float64{byWeight, byMoment}

func byWeight(s sample) float64 { return s.logWeight }

func byMoment(s sample) float64 {
	if math.IsInf(s.y, 0) {
		return math.Inf(-1) // infinite values are summed apart
	}
	return s.logWeight + math.Log(math.Abs(s.y))
}

func (q *quadrature) top(height func(sample) float64) float64 {
	q.m.Charge(len(q.samples) / 4)
	top := math.Inf(-1)
	for _, s := range q.samples {
		top = max(top, height(s))
	}
	return top
}

// negligible returns a test for samples that are too low to count.
func (q *quadrature) negligible() func(sample) bool {
	margin := math.Log(q.tolerance/unresolvedPenalty) - 2
	weight, moment := q.top(byWeight)+margin, q.top(byMoment)+margin
	return func(s sample) bool { return byWeight(s) < weight && byMoment(s) <= moment }
}

// extend follows each tail until it is negligible and falling.
func (q *quadrature) extend() {
	for range 2 {
		slices.Reverse(q.samples)
		for {
			edge, inner := q.samples[len(q.samples)-1], q.samples[len(q.samples)-2]
			if math.Abs(edge.u) > farthest || q.negligible()(edge) && edge.logWeight <= inner.logWeight {
				break
			}
			// A function may well overflow or be undefined where the prior has next to no mass.
			if _, failed := catch(q.m, func() Value {
				q.samples = append(q.samples, q.sample(1.5*edge.u))
				return nil
			}, func(a abort) bool { return a.byValue }); failed != nil {
				break
			}
		}
	}
}

func (q *quadrature) touching(a, b sample) bool {
	return b.u-a.u <= q.resolution*max(1, math.Abs(a.u))
}

// findBreaks bisects between neighbours at which the function's comparisons went different ways.
// That puts every step and kink at the end of a panel, and finds a window between two samples.
func (q *quadrature) findBreaks() {
	negligible := q.negligible()
	faint := func(s sample) bool { return negligible(s) && !math.IsInf(s.logWeight, -1) }
	found, breaks := []sample{q.samples[0]}, 0
	keep := func(s sample) {
		if s.u > found[len(found)-1].u {
			found = append(found, s)
		}
	}
	var bisect func(a, b sample)
	bisect = func(a, b sample) {
		switch {
		case a.path == b.path || breaks == maxBreaks || faint(a) && faint(b):
		case q.touching(a, b):
			breaks++
			keep(a)
			keep(b)
		default:
			middle := q.sample((a.u + b.u) / 2)
			bisect(a, middle)
			bisect(middle, b)
		}
	}
	for i, s := range q.samples[1:] {
		bisect(q.samples[i], s)
		keep(s)
	}
	q.samples = found
}

// sharpPeak reports whether sample i is above its neighbours, and far above one of them.
// Even a low one may be the flank of a high and narrow peak.
func (q *quadrature) sharpPeak(i int, height func(sample) float64) bool {
	here, sharp := height(q.samples[i]), false
	for _, j := range [...]int{i - 1, i + 1} {
		if j < 0 || j == len(q.samples) || q.touching(q.samples[min(i, j)], q.samples[max(i, j)]) {
			continue
		}
		drop := here - height(q.samples[j])
		if !(drop >= 0) {
			return false
		}
		sharp = sharp || drop > steepDrop
	}
	return sharp
}

// halve adds a sample in the middle of each chosen gap, and reports whether it added any.
func (q *quadrature) halve(chosen func(gap int) bool) bool {
	before := q.samples
	if len(before) > maxSamples {
		return false
	}
	q.m.Charge(len(before))
	after := append(make([]sample, 0, len(before)+4), before[0])
	for i, s := range before[1:] {
		if !q.touching(before[i], s) && chosen(i) {
			after = append(after, q.sample((before[i].u+s.u)/2))
		}
		after = append(after, s)
	}
	q.samples = after
	return len(after) > len(before)
}

const pathPrime = 1099511628211

// note records the outcome of one of the program's comparisons, for findBreaks.
func (m *Machine) note(outcome Value) Value {
	m.path = m.path*pathPrime + 1
	if outcome == true {
		m.path++
	}
	return outcome
}
