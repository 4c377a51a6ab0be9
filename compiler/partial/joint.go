package partial

import "slices"

// A product is the independent joint of its factors. Its points are lists.
type product struct{ factors List }

func (*product) describe() string { return "a product measure" }

func (p *product) integrate(m *Machine, g integrand) estimate {
	point := make(List, len(p.factors))
	var from func(i int) estimate
	from = func(i int) estimate {
		if i == len(point) {
			m.Charge(len(point))
			return g(slices.Clone(point))
		}
		return m.integrate(p.factors[i], func(x Value) estimate {
			point[i] = x
			return from(i + 1)
		})
	}
	return from(0)
}

func (p *product) logDensity(m *Machine, x Value) Value {
	point := m.tuple(x, len(p.factors), "a point of this product")
	return m.sum(m.generate(len(point), func(i int) Value { return m.logDensity(p.factors[i], point[i]) }))
}

// A dirichlet is a measure on the shares of its categories.
type dirichlet struct{ categories, alphas List }

func (*dirichlet) describe() string { return "a Dirichlet measure" }

// integrate breaks the stick with independent Betas. Halving the categories each time keeps a
// share a product of few of them.
func (d *dirichlet) integrate(m *Machine, g integrand) estimate {
	point := make(List, len(d.alphas))
	var divide func(lo, hi int, stick Value, then func() estimate) estimate
	divide = func(lo, hi int, stick Value, then func() estimate) estimate {
		if hi-lo == 1 {
			point[lo] = stick
			return then()
		}
		mid := (lo + hi) / 2
		return m.integrate(Beta(m.sum(d.alphas[lo:mid]), m.sum(d.alphas[mid:hi])), func(part Value) estimate {
			return divide(lo, mid, m.mul(stick, part), func() estimate {
				return divide(mid, hi, m.mul(stick, m.sub(one, part)), then)
			})
		})
	}
	return divide(0, len(point), 1.0, func() estimate {
		m.Charge(len(point))
		return g(slices.Clone(point))
	})
}

func (d *dirichlet) logDensity(m *Machine, x Value) Value {
	const slack = 1e-9 // for shares that sum to 1 but for rounding
	point := m.tuple(x, len(d.alphas), "a point of this simplex")
	inside := m.both(m.atMost(zero, m.reduce((*Machine).min, point)), m.less(m.abs(m.sub(m.sum(point), one)), slack))
	return m.onSupport(inside, func() Value {
		density := m.logGamma(m.sum(d.alphas))
		for i, alpha := range d.alphas {
			density = m.add(density, m.sub(m.logPower(point[i], m.sub(alpha, one)), m.logGamma(alpha)))
		}
		return density
	})
}
