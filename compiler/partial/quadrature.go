package partial

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"
)

// A quadrature integrates one dimension in two stages. A survey (survey.go) finds where the mass is
// and where the integrand breaks. Then the panels between its samples are refined, worst first.
type quadrature struct {
	m     *Machine
	chart chart
	g     integrand
	effort

	samples  []sample // in order
	panels   []panel
	level    float64 // the log weight that panels are scaled by
	weighted bool    // some point had a weight of its own
	infinite float64 // the sum of the infinite values met
}

// effort falls as dimensions multiply the cost.
type effort struct {
	tolerance  float64 // on a cautious estimate of the relative error
	spacing    float64 // of the first samples
	resolution float64 // of a break or a peak
	splits     int
}

func effortFor(dimensions int) effort {
	return [...]effort{{1e-9, 0.5, 1e-13, 300}, {1e-5, 1.5, 1e-9, 40}, {1.5e-3, 2, 1e-5, 12}}[min(dimensions, maxNested)-1]
}

// A sample is the integrand at one point of the chart.
type sample struct {
	u, logWeight, y float64
	path            uint64 // which way the function's comparisons went
}

// A panel holds the integrals of w, w·y and w·|y| between two samples, and the errors of the first two.
type panel struct {
	from, to           sample
	resolved           bool // by the Gauss rule, not just from its ends
	mass, moment, size float64
	massErr, momentErr float64
}

// The Gauss rule's true error is far below its estimate. That of an unresolved panel is not,
// so it counts for this much more.
const unresolvedPenalty = 1e3

func (m *Machine) quadrature(c chart, g integrand) estimate {
	q := &quadrature{m: m, chart: c, g: g}
	path, height := m.path, m.height
	// The first sample shows how many dimensions lie further in. It is off centre, since
	// functions tend to be singular at round numbers.
	m.height = 0
	first := q.sample(0.0137)
	inner := m.height
	q.effort = effortFor(m.nested + inner)
	q.survey(first)
	e := q.integrate()
	m.path, m.height = path*pathPrime^first.path, max(height, inner+1)
	return e
}

func (q *quadrature) sample(u float64) sample {
	m := q.m
	number := func(v Value) float64 {
		needPlain(v)
		x, ok := known(v)
		if !ok {
			panic(notKnown{})
		}
		return x
	}
	start := m.steps
	x, logDensity := q.chart.locate(u)
	s := sample{u: u, logWeight: number(logDensity)}
	m.path = 0
	e := q.g(x)
	logMass := number(e.logMass)
	s.logWeight, s.y, s.path = s.logWeight+logMass, number(e.mean), m.path
	q.weighted = q.weighted || logMass != 0
	if math.IsInf(logMass, 1) {
		m.Fail("the likelihood is infinite at %v", x)
	}
	if m.nested > 1 {
		m.refund(start)
	}
	return s
}

func (q *quadrature) integrate() estimate {
	q.level = q.top(byWeight)
	if math.IsInf(q.level, -1) {
		return impossible
	}
	for i := range q.samples[1:] {
		q.panels = append(q.panels, q.outline(q.samples[i], q.samples[i+1]))
	}
	for splits := 0; ; {
		sum, worst := q.review()
		switch {
		case worst < 0 || splits == q.splits:
			return q.result(sum)
		case !q.panels[worst].resolved:
			q.resolve(worst)
		default:
			splits++
			p := q.panels[worst]
			middle := q.sample((p.from.u + p.to.u) / 2)
			q.raiseLevel(middle)
			q.panels[worst] = q.outline(p.from, middle)
			q.panels = append(q.panels, q.outline(middle, p.to))
		}
	}
}

// review sums the panels and picks the one to work on, or -1 when the sum is good enough.
func (q *quadrature) review() (sum panel, worst int) {
	q.m.Charge(len(q.panels) / 8)
	for i := range q.panels {
		sum.mass += q.panels[i].mass
		sum.moment += q.panels[i].moment
		sum.size += q.panels[i].size
	}
	var total, largest float64
	worst = -1
	for i := range q.panels {
		err := q.panels[i].massErr/sum.mass + q.panels[i].momentErr/max(sum.size, math.SmallestNonzeroFloat64)
		total += err
		if err > largest {
			worst, largest = i, err
		}
	}
	if total < q.tolerance {
		return sum, -1
	}
	return sum, worst
}

func (q *quadrature) result(sum panel) estimate {
	if sum.mass == 0 {
		return impossible
	}
	mean := sum.moment/sum.mass + q.infinite
	if math.IsNaN(mean) {
		q.m.Fail("the expectation is undefined: the function reaches both Inf and -Inf")
	}
	if !q.weighted {
		return estimate{zero, mean}
	}
	return estimate{q.m.add(q.chart.logScale, q.level+math.Log(sum.mass)), mean}
}

// scaled returns w and w·y at a sample.
func (q *quadrature) scaled(s sample) (w, wy float64) {
	w = math.Exp(s.logWeight - q.level)
	if math.IsInf(s.y, 0) {
		// Far out in a tail it is more likely an overflow than a value.
		if w > 1e-18 {
			q.infinite += s.y
		}
		return w, 0
	}
	return w, w * s.y
}

// raiseLevel keeps the weights finite when s is far above all that the survey saw.
func (q *quadrature) raiseLevel(s sample) {
	if s.logWeight < q.level+50 {
		return
	}
	factor := math.Exp(q.level - s.logWeight)
	q.level = s.logWeight
	for i := range q.panels {
		p := &q.panels[i]
		for _, field := range []*float64{&p.mass, &p.moment, &p.size, &p.massErr, &p.momentErr} {
			*field *= factor
		}
	}
}

// outline is the trapezoid rule, trusted for nothing.
func (q *quadrature) outline(from, to sample) panel {
	half := (to.u - from.u) / 2
	w0, wy0 := q.scaled(from)
	w1, wy1 := q.scaled(to)
	p := panel{from: from, to: to, mass: half * (w0 + w1), moment: half * (wy0 + wy1), size: half * (math.Abs(wy0) + math.Abs(wy1))}
	if !q.touching(from, to) {
		p.massErr, p.momentErr = unresolvedPenalty*p.mass, unresolvedPenalty*p.size
	}
	return p
}

// resolve applies the Gauss rule. Its error is judged by how far the polynomial through its
// points misses the panel's ends, which also exposes a step just inside an end.
func (q *quadrature) resolve(i int) {
	rule := gaussRule()
	p := panel{from: q.panels[i].from, to: q.panels[i].to, resolved: true}
	width := p.to.u - p.from.u
	var inside [gaussPoints]sample
	for j := range inside {
		inside[j] = q.sample(p.from.u + width*rule.at[j])
		q.raiseLevel(inside[j])
	}
	missW0, missWY0 := q.scaled(p.from)
	missW1, missWY1 := q.scaled(p.to)
	for j, s := range inside {
		w, wy := q.scaled(s)
		p.mass += width * rule.weight[j] * w
		p.moment += width * rule.weight[j] * wy
		p.size += width * rule.weight[j] * math.Abs(wy)
		missW0, missWY0 = missW0-rule.toStart[j]*w, missWY0-rule.toStart[j]*wy
		missW1, missWY1 = missW1-rule.toEnd[j]*w, missWY1-rule.toEnd[j]*wy
	}
	p.massErr = width / gaussPoints * (math.Abs(missW0) + math.Abs(missW1))
	p.momentErr = width / gaussPoints * (math.Abs(missWY0) + math.Abs(missWY1))
	q.panels[i] = p
}

const gaussPoints = 7

// A rule is Gauss-Legendre on the unit interval, with the weights that extrapolate to its ends.
type rule struct{ at, weight, toStart, toEnd [gaussPoints]float64 }

var gaussRule = sync.OnceValue(func() *rule {
	r := &rule{}
	quad.Legendre{}.FixedLocations(r.at[:], r.weight[:], 0, 1)
	for j, x := range r.at {
		r.toStart[j], r.toEnd[j] = 1, 1
		for k, other := range r.at {
			if k != j {
				r.toStart[j] *= -other / (x - other)
				r.toEnd[j] *= (1 - other) / (x - other)
			}
		}
	}
	return r
})
