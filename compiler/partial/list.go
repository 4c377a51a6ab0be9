package partial

import (
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/bdsl-lang/bdsl/runtime"
)

func listPrimitives() []*Function {
	return []*Function{
		{Name: "list", Usage: "(list x...)", Doc: "A list of the values.", variadic: true, passive: true,
			call: func(_ *Machine, args List) Value { return args }},
		primitive("(first xs)", "The first element.", func(m *Machine, args List) Value { return m.nth(m.list(args[0]), zero) }),
		primitive("(second xs)", "The second element.", func(m *Machine, args List) Value { return m.nth(m.list(args[0]), one) }),
		primitive("(nth xs i)", "The element at an index, from 0.", func(m *Machine, args List) Value { return m.nth(m.list(args[0]), args[1]) }),
		primitive("(length xs)", "The number of elements in a list, or of characters in a string.", length),
		primitive("(range n)", "The list 0 to n-1.", func(m *Machine, args List) Value {
			return m.generate(max(0, m.whole(args[0])), func(i int) Value { return int64(i) })
		}),
		primitive("(append xs...)", "The lists joined end to end.", func(m *Machine, args List) Value {
			joined := List{}
			for _, arg := range args {
				m.Charge(elementSteps * len(m.list(arg)))
				joined = append(joined, m.list(arg)...)
			}
			return joined
		}),
		primitive("(map f xs)", "The list of f of each element.", func(m *Machine, args List) Value {
			f := m.callable(args[0])
			return m.collect(m.list(args[1]), func(x Value) Value { return m.Apply(f, x) })
		}),
		primitive("(filter f xs)", "The elements for which f is true.", filter),
		primitive("(fold f xs)", "Folds f from the left, starting from the first element.", func(m *Machine, args List) Value {
			xs := m.list(args[1])
			if len(xs) == 0 {
				m.Fail("cannot fold an empty list; fold-init can")
			}
			return m.fold(m.callable(args[0]), xs[0], xs[1:])
		}),
		primitive("(fold-init f init xs)", "Folds f from the left, starting from init.", func(m *Machine, args List) Value {
			return m.fold(m.callable(args[0]), args[1], m.list(args[2]))
		}),
		primitive("(lookup map key)", "The value of a symbol or string in a map from the host.", lookup),
		primitive("(effector-names effectors)", "The names of a list of effectors, as symbols.", func(m *Machine, args List) Value {
			return m.collect(m.list(args[0]), func(x Value) Value { return Symbol(as[*Effector](m, x, "an effector").Name) })
		}),
		primitive("(feature-names features)", "The names of a list of features, as symbols.", func(m *Machine, args List) Value {
			return m.collect(m.list(args[0]), func(x Value) Value { return Symbol(as[*Feature](m, x, "a feature").Name) })
		}),
	}
}

func (m *Machine) list(v Value) List { return as[List](m, v, "a list") }

func (m *Machine) callable(v Value) *Function { return as[*Function](m, v, "a function") }

// fixed returns a number that has to be known now.
func (m *Machine) fixed(v Value) float64 {
	needPlain(v)
	f, ok := known(m.scalar(v, numeric))
	if !ok {
		m.Reject("type", "this must not depend on the event or a dial")
	}
	return f
}

// whole returns a known whole number. One too large for any list is cut down to one that still is.
func (m *Machine) whole(v Value) int {
	f := m.fixed(v)
	if f != math.Floor(f) {
		m.Fail("expected a whole number, not %v", f)
	}
	return int(max(-1e8, min(f, 1e8)))
}

func (m *Machine) generate(n int, element func(i int) Value) List {
	m.Charge(elementSteps * n) // before the memory is taken
	xs := make(List, n)
	for i := range xs {
		xs[i] = element(i)
	}
	return xs
}

func (m *Machine) collect(xs List, f func(Value) Value) List {
	return m.generate(len(xs), func(i int) Value { return f(xs[i]) })
}

func (m *Machine) fold(f *Function, result Value, xs List) Value {
	for _, x := range xs {
		result = m.Apply(f, result, x)
	}
	return result
}

func (m *Machine) nth(xs List, index Value) Value {
	return m.at(len(xs), index, func(i int) Value { return xs[i] })
}

// at returns f of an index below n, which need not be known yet.
func (m *Machine) at(n int, index Value, f func(i int) Value) Value {
	if _, unknown := index.(*runtime.Node); unknown {
		index = m.scalar(index, numeric)
		return m.Find(n, func(i int) Value { return m.equal(index, int64(i)) }, f, func() Value {
			m.Fail("the index is not a whole number from 0 to %d", n-1)
			return nil
		})
	}
	i := m.whole(index)
	if i < 0 || i >= n {
		m.Fail("index %v is out of range: the length is %d, and indices start at 0", index, n)
	}
	return f(i)
}

func length(m *Machine, args List) Value {
	switch x := args[0].(type) {
	case List:
		return int64(len(x))
	case string:
		m.Charge(len(x) / bytesPerStep)
		return int64(utf8.RuneCountInString(x))
	case *runtime.Node:
		return m.unary("length", runtime.NumberType, m.scalar(x, textual), func(v runtime.Value) runtime.Value {
			return runtime.Number(float64(utf8.RuneCountInString(v.Text())))
		})
	}
	m.mistyped("a list or a string", args[0])
	return nil
}

func filter(m *Machine, args List) Value {
	f := m.callable(args[0])
	var from func(kept, rest List) Value
	from = func(kept, rest List) Value {
		for i, x := range rest {
			switch keep := m.Apply(f, x); keep {
			case true:
				kept = append(kept, x)
			case false:
			default:
				m.Charge(len(kept))
				return m.If(keep,
					func() Value { return from(append(slices.Clone(kept), x), rest[i+1:]) },
					func() Value { return from(kept, rest[i+1:]) })
			}
		}
		return kept
	}
	return from(List{}, m.list(args[1]))
}

func lookup(m *Machine, args List) Value {
	table := as[Map](m, args[0], "a map")
	if class := classOf(args[1]); class != symbolic {
		m.scalar(args[1], textual)
	}
	key := m.text(args[1])
	if name, ok := key.(string); ok {
		v, found := table[name]
		if !found {
			m.Fail("the map has no key %q", name)
		}
		return v
	}
	names := slices.Sorted(maps.Keys(table))
	return m.Find(len(names),
		func(i int) Value { return m.equal(key, names[i]) },
		func(i int) Value { return table[names[i]] },
		func() Value { m.Fail("the map has no such key"); return nil })
}
