package partial

import (
	"math"
	"math/big"
)

// A continuous measure is integrated by the first of these that applies:
//
//   - a polynomial, by reading moments, which is exact and lowers to a few nodes;
//   - anything else that is known now, by adaptive quadrature (quadrature.go);
//   - what depends on the event, by a fixed rule that unrolls into the graph.
//
// Past maxNested dimensions of quadrature, the whole joint is averaged over an even sequence of points.
type continuous struct{ family }

const (
	maxNested      = 3
	fixedPoints    = 64
	sequencePoints = 1 << 16
	quantileSteps  = 1 << 12
)

// integration is the state of the integrals in progress.
type integration struct {
	nested int                  // quadratures around this point
	room   int                  // how many more the innermost measure may have
	draw   func(f family) Value // if set, it gives the one point at which to evaluate each dimension
}

type (
	tooManyDimensions struct{}
	notKnown          struct{} // the integrand depends on the event
)

func always[T any](T) bool { return true }

// total integrates over a measure from the outside, as opposed to over a part of one.
func (m *Machine) total(mu Value, g integrand) (e estimate) {
	_, tooMany := catch(m, func() Value {
		m.room, m.draw = maxNested, nil
		if m.refunded > maxRefund/5 {
			m.room-- // the sequence is cheaper than the deepest quadrature, and steps are running short
		}
		e = m.integrate(mu, g)
		return nil
	}, always[tooManyDimensions])
	if tooMany != nil {
		return m.sequence(mu, g)
	}
	return e
}

func (c *continuous) integrate(m *Machine, g integrand) (e estimate) {
	if m.draw != nil {
		return g(m.draw(c.family))
	}
	m.variables++
	variable := m.variables
	_, stop := catch(m, func() Value {
		e = c.byMoments(m, variable, g)
		return nil
	}, func(stop notPolynomial) bool { return stop.variable == variable })
	if stop == nil {
		return e
	}
	if m.room == 0 {
		panic(tooManyDimensions{})
	}
	chart := c.chart(m)
	if _, unknown := catch(m, func() Value {
		m.room--
		m.nested++
		e = m.quadrature(chart, g)
		return nil
	}, always[notKnown]); unknown != nil {
		return m.fixedRule(chart, g)
	}
	return e
}

func (c *continuous) byMoments(m *Machine, variable int, g integrand) estimate {
	e := g(&polynomial{variable, List{c.mean(m), one}})
	if variableOf(e.logMass) != variable {
		return estimate{e.logMass, c.expectation(m, termsOf(e.mean, variable))}
	}
	w := m.exp(e.logMass)
	mass := c.expectation(m, termsOf(w, variable))
	if is(e.mean, 0) {
		return estimate{m.log(mass), zero}
	}
	return m.wherePossible(m.log(mass), func() estimate {
		return estimate{m.log(mass), m.div(c.expectation(m, termsOf(m.mul(w, e.mean), variable)), mass)}
	})
}

// expectation sums a polynomial in the distance from the mean against the central moments,
// which obey μ[k+1] = k·(b0·μ[k-1] + b1·μ[k]) / (1 - k·b2).
func (c *continuous) expectation(m *Machine, terms List) Value {
	sum := terms[0]
	if len(terms) <= 2 {
		return sum
	}
	b0, b1, b2 := c.spread(m)
	var before, moment Value = one, zero
	for i, term := range terms[2:] {
		k := int64(i + 1)
		before, moment = moment, m.div(m.mul(k, m.add(m.mul(b0, before), m.mul(b1, moment))), m.sub(one, m.mul(k, b2)))
		sum = m.add(sum, m.mul(term, moment))
	}
	return sum
}

// fixedRule is the midpoint rule in v, where u = 2·sinh(v): dense in the middle, and far-reaching.
func (m *Machine) fixedRule(c chart, g integrand) estimate {
	end := math.Asinh(c.reach / 2)
	points := make(List, fixedPoints)
	logs := m.generate(fixedPoints, func(i int) Value {
		v := end * (float64(2*i+1)/fixedPoints - 1)
		x, logDensity := c.locate(2 * math.Sinh(v))
		points[i] = x
		return m.add(logDensity, math.Log(math.Cosh(v)))
	})
	return (&finite{points, m.normaliseLogs(logs, "the measure is too narrow to integrate")}).integrate(m, g)
}

// sequence averages over a Kronecker sequence: dimension d of point i is i·√(prime d), modulo 1.
func (m *Machine) sequence(mu Value, g integrand) estimate {
	outer := m.integration
	defer func() { m.integration = outer }()
	var strides []float64
	quantiles := map[family]List{}
	prime := int64(1)
	var point, dimension int
	draw := func(f family) Value {
		for len(strides) <= dimension {
			prime++
			if big.NewInt(prime).ProbablyPrime(0) {
				strides = append(strides, math.Sqrt(float64(prime)))
			}
		}
		_, p := math.Modf(0.5 + float64(point)*strides[dimension])
		dimension++
		if quantiles[f] == nil {
			quantiles[f] = m.quantiles(f)
		}
		// Folding the unit interval makes the integrand periodic, which the sequence needs to converge fast.
		return quantiles[f][min(int(math.Abs(2*p-1)*quantileSteps), quantileSteps-1)]
	}
	even := m.normalise(m.generate(sequencePoints, func(int) Value { return one }))
	return m.average(even, func(i int) estimate {
		point, dimension, m.draw = i, 0, draw
		start := m.steps
		defer m.refund(start)
		return m.integrate(mu, g)
	})
}

func (m *Machine) quantiles(f family) List {
	const stepsEach = 40
	b0, _, _ := f.spread(m)
	variance := m.add(b0, f.mean(m))
	needPlain(variance)
	if _, ok := known(variance); !ok {
		m.Reject("limit", "a measure that depends on the event can have at most %d dimensions that are not polynomial", maxNested)
	}
	m.Charge(stepsEach * quantileSteps)
	return m.generate(quantileSteps, func(i int) Value { return f.quantile((float64(i) + 0.5) / quantileSteps) })
}
