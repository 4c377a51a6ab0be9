package partial

// A kernel says how likely each observation is under each hypothesis.
type kernel struct {
	source, target *space
	generator      *Function
	family         *conjugacy // may be nil
}

// A conjugacy is a kernel's family. Its update returns nil for a prior that it has no closed form for.
type conjugacy struct {
	update func(m *Machine, prior family, observation Value) family
}

func (*kernel) describe() string { return "a kernel" }

// Kernel returns a kernel. family is nil, or what one of Families returned.
func (m *Machine) Kernel(source, target, generator, family Value) Value {
	return m.strictly(List{source, target, generator, family}, func(m *Machine, args List) Value {
		conjugate, _ := args[3].(*conjugacy)
		return &kernel{m.space(args[0]), m.space(args[1]), m.callable(args[2]), conjugate}
	})
}

// Families returns the families that a kernel may declare.
func Families() []Variant {
	counting := func(usage, doc string, counts func(m *Machine, prior beta, observation Value) (yes, no Value)) Variant {
		return primitive(usage, doc, func(*Machine, List) Value {
			return &conjugacy{func(m *Machine, prior family, observation Value) family {
				b, ok := prior.(beta)
				if !ok {
					return nil
				}
				yes, no := counts(m, b, observation)
				return beta{m.add(b.alpha, yes), m.add(b.beta, no)}
			}}
		})
	}
	unconjugated := func(usage string) Variant {
		return primitive(usage, "Conjugate to nothing: the generator decides.", func(*Machine, List) Value { return (*conjugacy)(nil) })
	}
	return []Variant{
		counting("(bernoulli)", "Counts a 1 or a 0 in a Beta.", func(m *Machine, _ beta, o Value) (yes, no Value) {
			yes = m.bit(o)
			return yes, m.sub(one, yes)
		}),
		counting("(flat)", "Leaves a Beta as it is.", func(*Machine, beta, Value) (yes, no Value) { return zero, zero }),
		counting("(weighted)", "Counts (list y w) in a Beta as w observations of y.", func(m *Machine, _ beta, o Value) (yes, no Value) {
			pair := m.tuple(o, 2, "a weighted observation, (list y w),")
			y, w := m.bit(pair[0]), m.nonNegative(pair[1], "an observation's weight cannot be negative")
			return m.mul(w, y), m.mul(w, m.sub(one, y))
		}),
		counting("(soft)", "Counts (list r w), a signal's likelihoods, in a Beta as the chance that it means yes.", softCounts),
		primitive("(normal deviation)", "Updates a Gaussian by a measurement with that noise.", func(m *Machine, args List) Value {
			noise := m.square(m.positive(args[0], "a standard deviation"))
			return &conjugacy{func(m *Machine, prior family, y Value) family {
				g, ok := prior.(gaussian)
				if !ok {
					return nil
				}
				precision := m.add(m.div(one, m.square(g.sigma)), m.div(one, noise))
				mean := m.div(m.add(m.div(g.mu, m.square(g.sigma)), m.div(y, noise)), precision)
				return gaussian{mean, m.sqrt(m.div(one, precision))}
			}}
		}),
		unconjugated("(linear-gaussian xs deviation)"),
		unconjugated("(group-noisy-channel covariate reliability n)"),
		unconjugated("(logistic-reaction sign threshold temperatures weights)"),
	}
}

func softCounts(m *Machine, prior beta, o Value) (yes, no Value) {
	const negative = "a likelihood cannot be negative"
	pair := m.tuple(o, 2, "a soft observation, (list r w),")
	yes, no = m.mul(m.nonNegative(pair[0], negative), prior.alpha), m.mul(m.nonNegative(pair[1], negative), prior.beta)
	total := m.add(yes, no)
	total = m.require(m.less(zero, total), total, zeroProbability)
	return m.div(yes, total), m.div(no, total)
}

// bit returns 1 for 1 or true and 0 for 0 or false.
func (m *Machine) bit(o Value) Value {
	return m.Each(o, func(o Value) Value {
		options := List{one, zero, true, false}
		return m.Find(len(options),
			func(i int) Value { return m.equal(o, options[i]) },
			func(i int) Value { return options[i%2] },
			func() Value { m.Fail("a yes-or-no observation is 1, 0, true or false"); return nil })
	})
}

func kernelPrimitives() []*Function {
	condition := func(m *Machine, args List) Value { return m.condition(m.measure(args[0]), m.kernel(args[1]), args[2]) }
	return []*Function{
		primitive("(kernel-target k)", "The space of a kernel's observations.", func(m *Machine, args List) Value { return m.kernel(args[0]).target }),
		primitive("(density k hypothesis observation)", "The log likelihood of an observation.", func(m *Machine, args List) Value {
			return m.logLikelihood(m.kernel(args[0]), args[1], args[2])
		}),
		primitive("(condition m k observation)", "Bayes' rule: the measure after an observation.", condition),
		primitive("(condition-on m k observation)", "Another name for condition.", condition),
		primitive("(log-predictive m k observation)", "The logarithm of predictive, which does not underflow.", func(m *Machine, args List) Value {
			return m.logPredictive(m.measure(args[0]), m.kernel(args[1]), args[2])
		}),
		primitive("(push m k)", "The predictive measure on a kernel's finite target.", func(m *Machine, args List) Value {
			mu, k := m.measure(args[0]), m.kernel(args[1])
			points := m.points(k.target)
			logs := m.collect(points, func(o Value) Value { return m.logPredictive(mu, k, o) })
			return &finite{points, m.normaliseLogs(logs, "every point of the target has probability zero")}
		}),
	}
}

func (m *Machine) kernel(v Value) *kernel { return as[*kernel](m, v, "a kernel") }

func (m *Machine) logLikelihood(k *kernel, hypothesis, observation Value) Value {
	return m.Each(m.Apply(k.generator, hypothesis), func(model Value) Value {
		switch model.(type) {
		case measure:
			return m.logDensity(model, observation)
		case *Function:
			return m.scalar(m.Apply(model, observation), numeric)
		}
		m.mistyped("a function or a measure from the kernel's generator", model)
		return nil
	})
}

func (m *Machine) likelihood(k *kernel, observation Value) integrand {
	return func(h Value) estimate { return estimate{m.logLikelihood(k, h, observation), zero} }
}

func (m *Machine) logPredictive(mu Value, k *kernel, observation Value) Value {
	return m.total(mu, m.likelihood(k, observation)).logMass
}

func (m *Machine) condition(mu measure, k *kernel, o Value) Value {
	switch mu := mu.(type) {
	case *finite:
		logs := m.generate(len(mu.points), func(i int) Value {
			return m.add(mu.logs[i], m.wherePossible(mu.logs[i], func() estimate { return m.likelihood(k, o)(mu.points[i]) }).logMass)
		})
		return &finite{mu.points, m.normaliseLogs(logs, zeroProbability)}
	case *mixture:
		return m.conditionMixture(mu, k, o)
	case *continuous:
		if k.family != nil {
			if updated := k.family.update(m, mu.family, o); updated != nil {
				return &continuous{updated}
			}
		}
	case *dirichlet:
		if k.source.kind == "simplex" && k.target.kind == "finite" {
			seen := m.indexOf(mu.categories, o, "the observation is not one of the Dirichlet's categories")
			return &dirichlet{mu.categories, m.generate(len(mu.alphas), func(i int) Value {
				return m.add(mu.alphas[i], m.pick(m.equal(seen, int64(i)), one, zero))
			})}
		}
	case *posterior:
		return mu.observe(m, k, o)
	}
	return (&posterior{prior: mu, plausible: true}).observe(m, k, o)
}

func (m *Machine) indexOf(xs List, x Value, missing string) Value {
	return m.Find(len(xs),
		func(i int) Value { return m.equal(xs[i], x) },
		func(i int) Value { return int64(i) },
		func() Value { m.Fail("%s", missing); return nil })
}

func (m *Machine) conditionMixture(x *mixture, k *kernel, o Value) Value {
	var components, logs List
	x.flatten(m, zero, func(logWeight, component Value) {
		logWeight = m.add(logWeight, m.wherePossible(logWeight, func() estimate {
			return estimate{m.logPredictive(component, k, o), zero}
		}).logMass)
		// A component that the observation rules out keeps its place, with no weight.
		components = append(components, m.If(m.possible(logWeight),
			func() Value { return m.Each(component, func(c Value) Value { return m.condition(m.measure(c), k, o) }) },
			func() Value { return component }))
		logs = append(logs, logWeight)
	})
	return &mixture{components, m.normaliseLogs(logs, zeroProbability)}
}
