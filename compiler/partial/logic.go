package partial

import (
	"cmp"
	"math"
	"reflect"

	"github.com/bdsl-lang/bdsl/runtime"
)

func logicPrimitives() []*Function {
	connective := func(usage, doc string, decisive bool) *Function {
		return primitive(usage, doc, func(m *Machine, args List) Value {
			return m.Connect(decisive, len(args), func(i int) Value { return args[i] })
		})
	}
	return []*Function{
		primitive("(= x y)", "Whether two values are equal: numbers by value, lists element by element.",
			func(m *Machine, args List) Value { return m.equal(args[0], args[1]) }),
		primitive("(< x y)", "Whether x is less than y.", func(m *Machine, args List) Value { return m.note(m.less(args[0], args[1])) }),
		primitive("(> x y)", "Whether x is greater than y.", func(m *Machine, args List) Value { return m.note(m.less(args[1], args[0])) }),
		primitive("(<= x y)", "Whether x is at most y.", func(m *Machine, args List) Value { return m.note(m.atMost(args[0], args[1])) }),
		primitive("(>= x y)", "Whether x is at least y.", func(m *Machine, args List) Value { return m.note(m.atMost(args[1], args[0])) }),
		primitive("(not test)", "The opposite of a boolean.", func(m *Machine, args List) Value { return m.not(args[0]) }),
		connective("(and test...)", "Whether every test is true. It stops at the first that is false.", false),
		connective("(or test...)", "Whether some test is true. It stops at the first that is true.", true),
	}
}

// Connect evaluates n tests in turn until one is decisive: false for and, true for or.
func (m *Machine) Connect(decisive bool, n int, test func(i int) Value) Value {
	decides := test
	if !decisive {
		decides = func(i int) Value { return m.not(test(i)) }
	}
	return m.Find(n, decides, func(int) Value { return decisive }, func() Value { return !decisive })
}

func (m *Machine) both(x, y Value) Value { return m.pick(x, y, false) }

func (m *Machine) not(x Value) Value {
	if known, ok := x.(bool); ok {
		return !known
	}
	return m.Each(x, func(x Value) Value {
		negate := func(v runtime.Value) runtime.Value { return runtime.Bool(!v.True()) }
		return m.unary("not", runtime.BoolType, m.scalar(x, boolean), negate).As(runtime.Negation)
	})
}

func (m *Machine) less(x, y Value) Value {
	return m.compare("<", x, y, func(order int) bool { return order < 0 })
}

func (m *Machine) atMost(x, y Value) Value {
	return m.compare("<=", x, y, func(order int) bool { return order <= 0 })
}

func (m *Machine) compare(op string, x, y Value, holds func(order int) bool) Value {
	if a, b, ok := integers(x, y); ok {
		return holds(cmp.Compare(a, b))
	}
	a, knownX := known(x)
	b, knownY := known(y)
	if knownX && knownY {
		return holds(cmp.Compare(a, b))
	}
	at := m.At
	return m.binary(op, runtime.BoolType, m.scalar(x, numeric), m.scalar(y, numeric), func(a, b runtime.Value) runtime.Value {
		if math.IsNaN(a.Num) || math.IsNaN(b.Num) {
			return runtime.Fail(at, undefined, op, a.Num, b.Num)
		}
		return runtime.Bool(holds(cmp.Compare(a.Num, b.Num)))
	})
}

func (m *Machine) equal(x, y Value) Value {
	m.Charge(1)
	if undecided(x) || undecided(y) {
		return m.strictly(List{x, y}, func(m *Machine, args List) Value { return m.equal(args[0], args[1]) })
	}
	s, t := classOf(x), classOf(y)
	_, unknownX := x.(*runtime.Node)
	_, unknownY := y.(*runtime.Node)
	switch {
	case s == numeric && t == numeric:
		return m.compare("=", x, y, func(order int) bool { return order == 0 })
	case unknownX || unknownY:
		return m.equalAtRunTime(x, y)
	}
	switch x := x.(type) {
	case List:
		y, ok := y.(List)
		if !ok || len(x) != len(y) {
			return false
		}
		m.Enter()
		defer m.Leave()
		return m.Connect(false, len(x), func(i int) Value { return m.equal(x[i], y[i]) })
	case Map:
		y, ok := y.(Map)
		return ok && reflect.DeepEqual(x, y)
	case string:
		m.Charge(len(x) / bytesPerStep)
	}
	return x == y
}

func (m *Machine) equalAtRunTime(x, y Value) Value {
	s, t := classOf(x), classOf(y)
	if s > t {
		x, y, s, t = y, x, t, s
	}
	switch {
	case t == opaque, s == compound && t == dynamic:
		m.Reject("type", "cannot compare %s with %s here; compare them in CEL", Describe(x), Describe(y))
	case s == textual && t == symbolic, s == symbolic && t == dynamic:
		m.Reject("type", "a symbol never equals a string, or anything else from CEL")
	case s == textual && t == textual:
		return m.binary("=", runtime.BoolType, x, y, func(a, b runtime.Value) runtime.Value { return runtime.Bool(a.Text() == b.Text()) }).
			As(runtime.Sameness)
	case s == compound:
		return m.unary("unequal", runtime.BoolType, y, func(runtime.Value) runtime.Value { return runtime.Bool(false) })
	}
	at := m.At
	return m.binary("=", runtime.BoolType, x, y, func(a, b runtime.Value) runtime.Value {
		switch {
		case math.IsNaN(a.Num) || math.IsNaN(b.Num):
			return runtime.Fail(at, undefined, "=", a.Num, b.Num)
		case classAtRunTime(a) == numeric && classAtRunTime(b) == numeric:
			return runtime.Bool(a.Num == b.Num)
		}
		return runtime.Value{Ref: a.CEL().Equal(b.CEL())}
	})
}

// Find returns f of the first of n candidates that matches, or else what missing returns.
func (m *Machine) Find(n int, matches, f func(i int) Value, missing func() Value) Value {
	var from func(i int) Value
	from = func(i int) Value {
		for ; i < n; i++ {
			if test := matches(i); test != false {
				return m.If(test, func() Value { return f(i) }, func() Value { return from(i + 1) })
			}
		}
		return missing()
	}
	return from(0)
}
