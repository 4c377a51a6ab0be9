package partial

import (
	"math"
	"slices"
)

// weights sum to 1. They are kept as logarithms too, so that no run of evidence rounds one to 0.
type weights struct{ shares, logs List }

func (m *Machine) sum(xs List) Value {
	var total Value = zero
	for _, x := range xs {
		total = m.add(total, x)
	}
	return total
}

func (m *Machine) normalise(raw List) weights {
	raw = m.collect(raw, func(w Value) Value { return m.nonNegative(w, "a weight cannot be negative") })
	total := m.positive(m.sum(raw), "the sum of the weights")
	shares := m.collect(raw, func(w Value) Value { return m.div(w, total) })
	return weights{shares, m.collect(shares, m.log)}
}

// logSum returns the logarithm of the sum of the exponentials, without overflow.
func (m *Machine) logSum(logs List) Value {
	if len(logs) == 1 {
		return logs[0]
	}
	if slices.ContainsFunc(logs, isLogarithm) {
		return m.log(m.sum(m.collect(logs, m.exp)))
	}
	var top Value = -math.MaxFloat64
	for _, l := range logs {
		top = m.max(top, l)
	}
	return m.add(top, m.log(m.sum(m.collect(logs, func(l Value) Value { return m.exp(m.sub(l, top)) }))))
}

// normaliseLogs fails with the message if all the weights are zero.
func (m *Machine) normaliseLogs(logs List, message string) weights {
	total := m.logSum(logs)
	total = m.require(m.possible(total), total, message)
	logs = m.collect(logs, func(l Value) Value { return m.sub(l, total) })
	return weights{m.collect(logs, m.exp), logs}
}

// average integrates over the indices that w weighs.
func (m *Machine) average(w weights, part func(i int) estimate) estimate {
	logs, means := make(List, len(w.logs)), make(List, len(w.logs))
	weighted, valued := false, false
	for i := range logs {
		m.Charge(1)
		e := m.wherePossible(w.logs[i], func() estimate {
			e := part(i)
			weighted = weighted || !is(e.logMass, 0)
			return e
		})
		logs[i], means[i] = e.logMass, e.mean
		valued = valued || !is(e.mean, 0)
	}
	if !weighted {
		return estimate{zero, m.dot(w.shares, means)}
	}
	logs = m.generate(len(logs), func(i int) Value { return m.add(w.logs[i], logs[i]) })
	total := m.logSum(logs)
	if !valued {
		return estimate{total, zero}
	}
	return m.wherePossible(total, func() estimate {
		return estimate{total, m.dot(m.collect(logs, func(l Value) Value { return m.exp(m.sub(l, total)) }), means)}
	})
}

func (m *Machine) dot(shares, values List) Value {
	var total Value = 0.0
	for i, v := range values {
		// An infinite value outweighs a share that has merely underflowed.
		if x, ok := known(v); !ok || !math.IsInf(x, 0) {
			v = m.mul(shares[i], v)
		}
		total = m.add(total, v)
	}
	return total
}

// A finite measure weighs listed points.
type finite struct {
	points List
	weights
}

func (*finite) describe() string { return "a finite measure" }

func (f *finite) integrate(m *Machine, g integrand) estimate {
	return m.average(f.weights, func(i int) estimate { return g(f.points[i]) })
}

func (f *finite) logDensity(m *Machine, x Value) Value {
	var matches List
	for i, point := range f.points {
		if same := m.equal(point, x); same != false {
			matches = append(matches, m.pick(same, f.logs[i], minusInf))
		}
	}
	return m.logSum(matches)
}

// A mixture weighs measures.
type mixture struct {
	components List
	weights
}

// Mixture returns the mixture of a list of pairs (weight measure).
func (m *Machine) Mixture(pairs List) Value {
	return m.strictly(pairs, func(m *Machine, pairs List) Value {
		part := func(i int) List {
			return m.collect(pairs, func(pair Value) Value { return m.tuple(pair, 2, "a component, (weight measure),")[i] })
		}
		return &mixture{m.collect(part(1), m.someMeasure), m.normalise(part(0))}
	})
}

func (m *Machine) tuple(v Value, size int, what string) List {
	xs, ok := v.(List)
	if !ok || len(xs) != size {
		m.Reject("type", "%s must be a list of length %d", what, size)
	}
	return xs
}

func (*mixture) describe() string { return "a mixture" }

func (x *mixture) integrate(m *Machine, g integrand) estimate {
	return m.average(x.weights, func(i int) estimate { return m.integrate(x.components[i], g) })
}

func (x *mixture) logDensity(m *Machine, at Value) Value {
	return m.average(x.weights, func(i int) estimate { return estimate{m.logDensity(x.components[i], at), zero} }).logMass
}

// flatten calls visit for each component that is no mixture, depth first.
func (x *mixture) flatten(m *Machine, logWeight Value, visit func(logWeight, component Value)) {
	m.Enter()
	defer m.Leave()
	for i, component := range x.components {
		m.Charge(1)
		if inner, ok := component.(*mixture); ok {
			inner.flatten(m, m.add(logWeight, x.logs[i]), visit)
		} else {
			visit(m.add(logWeight, x.logs[i]), component)
		}
	}
}
