package partial

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A family is a parametric measure on numbers.
type family interface {
	describe() string
	logDensity(m *Machine, x Value) Value
	mean(m *Machine) Value
	// spread returns the quadratic τ(d) = b0 + b1·d + b2·d², of the distance d from the mean, for
	// which E[d·g(d)] = E[τ(d)·g′(d)] whatever g is. All the central moments follow from it.
	spread(m *Machine) (b0, b1, b2 Value)
	// chart maps the real line onto the support, so that the density has no pole and no edge.
	chart(m *Machine) chart
	// quantile needs known parameters.
	quantile(p float64) float64
}

// A chart is a coordinate u in which a family's mass lies around 0, with a width of about 1.
type chart struct {
	locate   func(u Value) (x, logDensity Value) // the density is that of u, less logScale
	logScale Value
	reach    float64 // how far out a fixed rule must go
}

// Points stay this far inside their support, so that a function can take their log or square.
const (
	tiny      = 1e-150
	almostOne = 1 - 0x1p-53
)

func float(v Value) float64 {
	x, _ := known(v)
	return x
}

func (m *Machine) logGamma(x Value) Value {
	return m.function("log-gamma", x, func(x float64) float64 {
		y, _ := math.Lgamma(x)
		return y
	})
}

// logPower is log(x^power), with 0^0 = 1.
func (m *Machine) logPower(x, power Value) Value {
	return m.If(m.equal(power, zero), func() Value { return zero }, func() Value { return m.mul(power, m.log(x)) })
}

func (m *Machine) onSupport(inside Value, logDensity func() Value) Value {
	return m.If(inside, logDensity, func() Value { return minusInf })
}

type beta struct{ alpha, beta Value }

// Beta returns the Beta measure. Its parameters may be nodes, and are not checked.
func Beta(a, b Value) Value { return &continuous{beta{a, b}} }

// Gamma is like [Beta].
func Gamma(shape, rate Value) Value { return &continuous{gamma{shape, rate}} }

// Dirichlet is like [Beta].
func Dirichlet(categories, alphas List) Value { return &dirichlet{categories, alphas} }

// Parameters takes a "beta", a "gamma" or a "dirichlet" apart. Anything else has the kind "".
func Parameters(v Value) (kind string, categories, parameters List) {
	switch v := v.(type) {
	case *dirichlet:
		return "dirichlet", v.categories, v.alphas
	case *continuous:
		switch f := v.family.(type) {
		case beta:
			return "beta", nil, List{f.alpha, f.beta}
		case gamma:
			return "gamma", nil, List{f.shape, f.rate}
		}
	}
	return "", nil, nil
}

func (beta) describe() string { return "a Beta measure" }

func (b beta) mean(m *Machine) Value { return m.div(b.alpha, m.add(b.alpha, b.beta)) }

func (b beta) spread(m *Machine) (b0, b1, b2 Value) {
	n := m.add(b.alpha, b.beta)
	p, q := m.div(b.alpha, n), m.div(b.beta, n)
	return m.div(m.mul(p, q), n), m.div(m.sub(q, p), n), m.div(-1.0, n)
}

func (b beta) logNormaliser(m *Machine) Value {
	return m.sub(m.logGamma(m.add(b.alpha, b.beta)), m.add(m.logGamma(b.alpha), m.logGamma(b.beta)))
}

func (b beta) logDensity(m *Machine, x Value) Value {
	return m.onSupport(m.both(m.atMost(zero, x), m.atMost(x, one)), func() Value {
		return m.sum(List{b.logNormaliser(m), m.logPower(x, m.sub(b.alpha, one)), m.logPower(m.sub(one, x), m.sub(b.beta, one))})
	})
}

// chart is the log-odds.
func (b beta) chart(m *Machine) chart {
	centre := m.log(m.div(b.alpha, b.beta))
	scale := m.min(2.0, m.sqrt(m.add(m.div(one, b.alpha), m.div(one, b.beta))))
	logSigmoid := func(t float64) float64 { return min(t, 0) - math.Log1p(math.Exp(-math.Abs(t))) }
	return chart{func(u Value) (x, logDensity Value) {
		t := m.add(centre, m.mul(scale, u))
		logX := m.function("log-sigmoid", t, logSigmoid)
		x = m.function("exp within unit", logX, func(l float64) float64 { return max(tiny, min(math.Exp(l), almostOne)) })
		return x, m.add(m.mul(b.alpha, logX), m.mul(b.beta, m.sub(logX, t)))
	}, m.add(m.log(scale), b.logNormaliser(m)), 24}
}

func (b beta) quantile(p float64) float64 {
	return max(tiny, min(distuv.Beta{Alpha: float(b.alpha), Beta: float(b.beta)}.Quantile(p), almostOne))
}

type gaussian struct{ mu, sigma Value }

const logRootTwoPi = 0.91893853320467274178

func (gaussian) describe() string { return "a Gaussian measure" }

func (g gaussian) mean(*Machine) Value { return g.mu }

func (g gaussian) spread(m *Machine) (b0, b1, b2 Value) { return m.square(g.sigma), zero, zero }

func (g gaussian) logDensity(m *Machine, x Value) Value {
	z := m.div(m.sub(x, g.mu), g.sigma)
	return m.sub(m.mul(-0.5, m.square(z)), m.add(logRootTwoPi, m.log(g.sigma)))
}

func (g gaussian) chart(m *Machine) chart {
	return chart{func(u Value) (x, logDensity Value) {
		return m.add(g.mu, m.mul(g.sigma, u)), m.mul(-0.5, m.square(u))
	}, -logRootTwoPi, 8}
}

func (g gaussian) quantile(p float64) float64 {
	return distuv.Normal{Mu: float(g.mu), Sigma: float(g.sigma)}.Quantile(p)
}

type gamma struct{ shape, rate Value }

func (gamma) describe() string { return "a Gamma measure" }

func (g gamma) mean(m *Machine) Value { return m.div(g.shape, g.rate) }

func (g gamma) spread(m *Machine) (b0, b1, b2 Value) {
	return m.div(g.mean(m), g.rate), m.div(one, g.rate), zero
}

func (g gamma) logDensity(m *Machine, x Value) Value {
	return m.onSupport(m.atMost(zero, x), func() Value {
		logNormaliser := m.sub(m.mul(g.shape, m.log(g.rate)), m.logGamma(g.shape))
		return m.add(logNormaliser, m.sub(m.logPower(x, m.sub(g.shape, one)), m.mul(g.rate, x)))
	})
}

// chart is the logarithm.
func (g gamma) chart(m *Machine) chart {
	centre, scale := m.log(g.shape), m.min(2.0, m.div(one, m.sqrt(g.shape)))
	return chart{func(u Value) (x, logDensity Value) {
		t := m.add(centre, m.mul(scale, u))
		y := m.function("exp within bounds", t, func(t float64) float64 { return max(tiny, min(math.Exp(t), 1/tiny)) })
		return m.div(y, g.rate), m.sub(m.mul(g.shape, t), y)
	}, m.sub(m.log(scale), m.logGamma(g.shape)), 24}
}

func (g gamma) quantile(p float64) float64 {
	return max(tiny, distuv.Gamma{Alpha: float(g.shape), Beta: float(g.rate)}.Quantile(p))
}
