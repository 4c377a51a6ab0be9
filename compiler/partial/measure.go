package partial

import (
	"math"
	"slices"
)

// A measure is a probability distribution. Its parameters are values, known or not.
type measure interface {
	describe() string
	// integrate is the one operation that expectations, predictives and posteriors come from.
	integrate(m *Machine, g integrand) estimate
	logDensity(m *Machine, x Value) Value
}

// An estimate is a weight w, as its logarithm, and a number y. The integral of estimates is
// log E[w] and E[w·y]/E[w], which is an estimate again, so integrals nest.
type estimate struct{ logMass, mean Value }

type integrand func(x Value) estimate

var (
	minusInf   Value = math.Inf(-1)
	impossible       = estimate{minusInf, zero}
)

const zeroProbability = "the observation has probability zero"

// Measures returns the kinds of measure. The first argument of each is its space.
func Measures() []Variant {
	return []Variant{
		primitive("(uniform space)", "Equal weights on a finite space, or Beta(1, 1).", func(m *Machine, args List) Value {
			points, ok := Support(args[0])
			if !ok {
				m.needUnit(args[0])
				return Beta(one, one)
			}
			return &finite{points, m.normalise(m.collect(points, func(Value) Value { return one }))}
		}),
		primitive("(categorical space weight...)", "One weight for each point of a finite space.", func(m *Machine, args List) Value {
			points := m.points(args[0])
			if len(points) != len(args)-1 {
				m.Fail("the space has %d points, but there are %d weights", len(points), len(args)-1)
			}
			return &finite{points, m.normalise(args[1:])}
		}),
		primitive("(beta space alpha beta)", "A Beta on the interval from 0 to 1.", func(m *Machine, args List) Value {
			m.needUnit(args[0])
			return Beta(m.positive(args[1], "a Beta's parameters"), m.positive(args[2], "a Beta's parameters"))
		}),
		primitive("(gaussian space mean deviation)", "A Gaussian on a euclidean space.", func(m *Machine, args List) Value {
			m.needSpace(args[0], "euclidean")
			return &continuous{gaussian{m.scalar(args[1], numeric), m.positive(args[2], "a standard deviation")}}
		}),
		primitive("(gamma space shape rate)", "A Gamma on the positive reals.", func(m *Machine, args List) Value {
			m.needSpace(args[0], "positive-reals")
			return &continuous{gamma{m.positive(args[1], "a shape"), m.positive(args[2], "a rate")}}
		}),
		primitive("(exponential space rate)", "Gamma(1, rate).", func(m *Machine, args List) Value {
			m.needSpace(args[0], "positive-reals")
			return &continuous{gamma{one, m.positive(args[1], "a rate")}}
		}),
		primitive("(dirichlet space categories alpha...)", "A Dirichlet on a simplex.", func(m *Machine, args List) Value {
			k, categories, alphas := m.whole(m.needSpace(args[0], "simplex").args[0]), m.points(args[1]), args[2:]
			if len(categories) != k || len(alphas) != k {
				m.Fail("the simplex has %d shares, but there are %d categories and %d parameters", k, len(categories), len(alphas))
			}
			return &dirichlet{categories, m.collect(alphas, func(a Value) Value { return m.positive(a, "a Dirichlet's parameters") })}
		}),
	}
}

func (m *Machine) needSpace(v Value, kind string) *space {
	s := m.space(v)
	if s.kind != kind {
		m.mistyped((&space{kind: kind}).describe(), v)
	}
	return s
}

func (m *Machine) needUnit(v Value) {
	if ends := m.needSpace(v, "interval").args; !is(ends[0], 0) || !is(ends[1], 1) {
		m.Reject("type", "a measure on an interval needs the interval from 0 to 1")
	}
}

func (m *Machine) positive(v Value, what string) Value {
	if x, ok := known(v); ok && x > 0 && !math.IsInf(x, 1) {
		return v
	}
	v = m.scalar(v, numeric)
	return m.require(m.both(m.less(zero, v), m.less(v, math.Inf(1))), v, what+" must be above 0 and finite")
}

func (m *Machine) nonNegative(v Value, message string) Value {
	v = m.scalar(v, numeric)
	return m.require(m.atMost(zero, v), v, message)
}

func measurePrimitives() []*Function {
	return []*Function{
		primitive("(support space)", "The points of a finite space.", func(m *Machine, args List) Value { return m.points(args[0]) }),
		primitive("(expect m f)", "The expected value of f under a measure.", func(m *Machine, args List) Value {
			f := m.callable(args[1])
			return m.expect(m.measure(args[0]), func(x Value) Value { return m.Apply(f, x) })
		}),
		primitive("(mean m)", "The mean of a numeric measure; for a Dirichlet, a list.", func(m *Machine, args List) Value {
			return m.mean(m.measure(args[0]))
		}),
		primitive("(variance m)", "The variance of a numeric measure.", func(m *Machine, args List) Value {
			mu := m.measure(args[0])
			mean := m.mean(mu)
			return m.expect(mu, func(x Value) Value { return m.square(m.sub(x, mean)) })
		}),
		primitive("(weights m)", "A finite measure's probabilities, a Dirichlet's expected shares or a mixture's component weights.",
			func(m *Machine, args List) Value {
				switch mu := m.measure(args[0]).(type) {
				case *finite:
					return mu.shares
				case *mixture:
					return mu.shares
				default:
					if sharesIn(mu) == 0 {
						m.mistyped("a finite measure, a Dirichlet or a mixture", mu)
					}
					return m.mean(mu)
				}
			}),
		primitive("(product-measure m n...)", "The independent joint of measures, or of one list of them.", func(m *Machine, args List) Value {
			if factors, ok := args[0].(List); ok && len(args) == 1 {
				args = factors
			}
			if len(args) == 0 {
				m.Fail("a product needs at least one factor")
			}
			return &product{m.collect(args, m.someMeasure)}
		}),
		primitive("(n-factors joint)", "How many factors a product has.", func(m *Machine, args List) Value {
			return int64(len(m.factors(args[0])))
		}),
		primitive("(factor joint i)", "A product's factor, from 0.", func(m *Machine, args List) Value { return m.nth(m.factors(args[0]), args[1]) }),
		primitive("(replace-factor joint i m)", "The product with another measure as one factor.", func(m *Machine, args List) Value {
			factors := m.factors(args[0])
			return m.at(len(factors), args[1], func(i int) Value { return &product{m.replaced(factors, i, m.measure(args[2]))} })
		}),
	}
}

func (m *Machine) measure(v Value) measure { return as[measure](m, v, "a measure") }

// someMeasure checks a measure that may be picked at run time.
func (m *Machine) someMeasure(v Value) Value {
	return m.Each(v, func(v Value) Value { return m.measure(v) })
}

func (m *Machine) factors(v Value) List { return as[*product](m, v, "a product measure").factors }

func (m *Machine) replaced(xs List, i int, v Value) List {
	m.Charge(len(xs))
	xs = slices.Clone(xs)
	xs[i] = v
	return xs
}

func (m *Machine) expect(mu measure, f func(x Value) Value) Value {
	return m.total(mu, func(x Value) estimate { return estimate{zero, m.scalar(f(x), numeric)} }).mean
}

func (m *Machine) mean(mu measure) Value {
	if d, ok := mu.(*dirichlet); ok {
		return m.normalise(d.alphas).shares
	}
	if k := sharesIn(mu); k > 0 {
		return m.generate(k, func(i int) Value {
			return m.expect(mu, func(x Value) Value { return m.nth(m.list(x), int64(i)) })
		})
	}
	return m.expect(mu, func(x Value) Value { return x })
}

// sharesIn returns the size of the simplex that mu lives on, or 0.
func sharesIn(mu Value) int {
	for {
		switch v := mu.(type) {
		case *dirichlet:
			return len(v.alphas)
		case *posterior:
			mu = v.prior
		case *mixture:
			mu = v.components[0]
		default:
			return 0
		}
	}
}

// integrate integrates over a measure that may be picked at run time.
func (m *Machine) integrate(mu Value, g integrand) estimate {
	m.Charge(1)
	m.Enter()
	defer m.Leave()
	if mu, ok := mu.(measure); ok {
		return mu.integrate(m, g)
	}
	return m.unpack(m.Each(mu, func(mu Value) Value { return m.measure(mu).integrate(m, g).pack() }))
}

func (m *Machine) logDensity(mu, x Value) Value {
	m.Enter()
	defer m.Leave()
	return m.strictly(List{mu, x}, func(m *Machine, args List) Value { return m.measure(args[0]).logDensity(m, args[1]) })
}

// wherePossible evaluates f only where the log weight is above -Inf, so that nothing that
// happens at a point of probability zero counts.
func (m *Machine) wherePossible(logWeight Value, f func() estimate) estimate {
	switch possible := m.possible(logWeight); possible {
	case true:
		return f()
	case false:
		return impossible
	default:
		return m.unpack(m.If(possible, func() Value { return f().pack() }, impossible.pack))
	}
}

func (m *Machine) possible(logWeight Value) Value {
	if !plain(logWeight) {
		return true // a polynomial is zero at isolated points only
	}
	return m.less(minusInf, logWeight)
}

func (e estimate) pack() Value { return List{e.logMass, e.mean} }

func (m *Machine) unpack(v Value) estimate {
	part := func(i int) Value { return m.Each(v, func(v Value) Value { return m.list(v)[i] }) }
	return estimate{part(0), part(1)}
}
