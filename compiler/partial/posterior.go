package partial

import "slices"

// A posterior with no closed form is its prior and the evidence, weighed at each integration.
type posterior struct {
	prior    measure
	evidence []evidence
	// plausible says that all the evidence is possible at the prior's mean. That spares a long
	// chain of conditioning from integrating at each step to rule out probability zero.
	plausible bool
	logMass   Value // of the evidence under the prior, once it is needed
}

type evidence struct {
	kernel      *kernel
	observation Value
	times       int64
}

func (*posterior) describe() string { return "a conditioned measure" }

func (p *posterior) observe(m *Machine, k *kernel, o Value) Value {
	m.Charge(len(p.evidence) / 4)
	next := &posterior{prior: p.prior, evidence: slices.Clone(p.evidence), plausible: p.plausible}
	repeated := -1
	if class := classOf(o); class != compound {
		repeated = slices.IndexFunc(p.evidence, func(e evidence) bool { return e.kernel == k && e.observation == o })
	}
	if repeated >= 0 {
		next.evidence[repeated].times++
		return next
	}
	next.evidence = append(next.evidence, evidence{k, o, 1})
	next.plausible = p.plausible && p.possibleAtMean(m, k, o)
	if !next.plausible {
		next.normaliser(m)
	}
	return next
}

func (p *posterior) possibleAtMean(m *Machine, k *kernel, o Value) bool {
	// With several points to choose from, each observation might be possible at a different one.
	points := 0
	possible, _ := catch(m, func() Value {
		m.draw = func(f family) Value { return f.mean(m) }
		return m.possible(m.integrate(p.prior, func(h Value) estimate {
			points++
			return m.likelihood(k, o)(h)
		}).logMass)
	}, func(a abort) bool { return a.byValue })
	return possible == true && points == 1
}

func (p *posterior) logLikelihood(m *Machine, h Value) Value {
	var sum Value = zero
	for _, e := range p.evidence {
		l := m.logLikelihood(e.kernel, h, e.observation)
		if isLogarithm(l) && e.times <= maxDegree {
			for range e.times {
				sum = m.add(sum, l)
			}
		} else if sum = m.add(sum, m.mul(e.times, l)); sum == minusInf {
			break
		}
	}
	return sum
}

func (p *posterior) normaliser(m *Machine) Value {
	if p.logMass == nil {
		logMass := m.total(p.prior, func(h Value) estimate { return estimate{p.logLikelihood(m, h), zero} }).logMass
		p.logMass = m.require(m.possible(logMass), logMass, zeroProbability)
	}
	return p.logMass
}

func (p *posterior) integrate(m *Machine, g integrand) estimate {
	weighted := m.draw != nil // then the evidence is what weighs one drawn point against another
	e := m.integrate(p.prior, func(h Value) estimate {
		l := p.logLikelihood(m, h)
		return m.wherePossible(l, func() estimate {
			e := g(h)
			weighted = weighted || !is(e.logMass, 0)
			return estimate{m.add(l, e.logMass), e.mean}
		})
	})
	if !weighted && !is(e.logMass, float(minusInf)) {
		return estimate{zero, m.require(m.possible(e.logMass), e.mean, zeroProbability)}
	}
	return estimate{m.sub(e.logMass, p.normaliser(m)), e.mean}
}

func (p *posterior) logDensity(m *Machine, x Value) Value {
	prior := m.logDensity(p.prior, x)
	return m.onSupport(m.possible(prior), func() Value { return m.sub(m.add(prior, p.logLikelihood(m, x)), p.normaliser(m)) })
}
