package partial

import (
	"math"

	"github.com/bdsl-lang/bdsl/runtime"
)

// Whole constants, typed so that they can be passed as values.
const (
	zero = int64(0)
	one  = int64(1)
)

func numberPrimitives() []*Function {
	variadic := func(usage, doc string, op func(m *Machine, x, y Value) Value) *Function {
		return primitive(usage, doc, func(m *Machine, args List) Value { return m.reduce(op, args) })
	}
	single := func(usage, doc string, op func(m *Machine, x Value) Value) *Function {
		return primitive(usage, doc, func(m *Machine, args List) Value { return op(m, args[0]) })
	}
	selecting := func(op func(m *Machine, x, y Value) Value) func(m *Machine, x, y Value) Value {
		return func(m *Machine, x, y Value) Value {
			m.note(float(x) < float(y))
			return op(m, x, y)
		}
	}
	return []*Function{
		variadic("(+ x y...)", "The sum.", (*Machine).add),
		variadic("(* x y...)", "The product.", (*Machine).mul),
		variadic("(/ x y z...)", "The quotient, from left to right; always a float.", (*Machine).div),
		variadic("(max x y...)", "The largest number.", selecting((*Machine).max)),
		variadic("(min x y...)", "The smallest number.", selecting((*Machine).min)),
		primitive("(- x y...)", "The difference, from left to right; of one number, its negative.", func(m *Machine, args List) Value {
			if len(args) == 1 {
				return m.sub(zero, args[0])
			}
			return m.reduce((*Machine).sub, args)
		}),
		single("(log x)", "The natural logarithm; -Inf for 0.", (*Machine).log),
		single("(exp x)", "e to the power x.", (*Machine).exp),
		single("(sqrt x)", "The square root.", (*Machine).sqrt),
		single("(abs x)", "The absolute value.", func(m *Machine, x Value) Value {
			m.note(float(x) < 0)
			return m.abs(x)
		}),
	}
}

func (m *Machine) reduce(op func(m *Machine, x, y Value) Value, args List) Value {
	result := m.scalar(args[0], numeric)
	for _, arg := range args[1:] {
		result = op(m, result, arg)
	}
	return result
}

// known returns v if it is a number that is known now.
func known(v Value) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case int64:
		return float64(v), true
	}
	return 0, false
}

// is reports whether v is known to be x.
func is(v Value, x float64) bool {
	f, ok := known(v)
	return ok && f == x
}

func integers(x, y Value) (a, b int64, ok bool) {
	if a, ok = x.(int64); ok {
		b, ok = y.(int64)
	}
	return a, b, ok
}

// A NaN compares as false with everything, which could switch a rule off, so it is a failure.
const undefined = "(%s %v %v) is undefined"

// arithmetic applies f now, or adds the node that will. Adding 0 to a result turns -0 into 0.
func (m *Machine) arithmetic(op string, x, y Value, f func(a, b float64) float64) Value {
	a, knownX := known(x)
	b, knownY := known(y)
	if knownX && knownY {
		m.Charge(1)
		c := f(a, b)
		if math.IsNaN(c) {
			m.Fail(undefined, op, a, b)
		}
		return c + 0
	}
	x, y = m.scalar(x, numeric), m.scalar(y, numeric)
	if !plain(x) || !plain(y) {
		return m.polynomialArithmetic(op, x, y)
	}
	if !m.Graph.Naive {
		// Only identities that keep the unknown operand: x*0 would hide a failure of x.
		switch {
		case is(y, 0) && (op == "+" || op == "-"), is(y, 1) && (op == "*" || op == "/"):
			return x
		case is(x, 0) && op == "+", is(x, 1) && op == "*":
			return y
		}
	}
	at := m.At
	return m.binary(op, runtime.NumberType, x, y, func(a, b runtime.Value) runtime.Value {
		c := f(a.Num, b.Num)
		if math.IsNaN(c) {
			return runtime.Fail(at, undefined, op, a.Num, b.Num)
		}
		return runtime.Number(c + 0)
	})
}

// Integers stay exact until they would overflow, and then become floats.

func (m *Machine) add(x, y Value) Value {
	if a, b, ok := integers(x, y); ok && (a+b > a) == (b > 0) {
		return a + b
	}
	return m.arithmetic("+", x, y, func(a, b float64) float64 { return a + b })
}

func (m *Machine) sub(x, y Value) Value {
	if a, b, ok := integers(x, y); ok && (a-b < a) == (b > 0) {
		return a - b
	}
	return m.arithmetic("-", x, y, func(a, b float64) float64 { return a - b })
}

func (m *Machine) mul(x, y Value) Value {
	if a, b, ok := integers(x, y); ok && (a == 0 || a*b/a == b && (a != -1 || b != math.MinInt64)) {
		return a * b
	}
	return m.arithmetic("*", x, y, func(a, b float64) float64 { return a * b })
}

func (m *Machine) div(x, y Value) Value {
	return m.arithmetic("/", x, y, func(a, b float64) float64 { return a / b })
}

func (m *Machine) max(x, y Value) Value {
	if a, b, ok := integers(x, y); ok {
		return max(a, b)
	}
	return m.arithmetic("max", x, y, math.Max)
}

func (m *Machine) min(x, y Value) Value {
	if a, b, ok := integers(x, y); ok {
		return min(a, b)
	}
	return m.arithmetic("min", x, y, math.Min)
}

func (m *Machine) abs(x Value) Value { return m.max(x, m.sub(zero, x)) }

func (m *Machine) square(x Value) Value { return m.mul(x, x) }

// function is arithmetic for one operand.
func (m *Machine) function(op string, x Value, f func(float64) float64) Value {
	const undefined = "(%s %v) is undefined"
	if a, ok := known(x); ok {
		m.Charge(1)
		b := f(a)
		if math.IsNaN(b) {
			m.Fail(undefined, op, a)
		}
		return b
	}
	at := m.At
	return m.unary(op, runtime.NumberType, m.scalar(x, numeric), func(a runtime.Value) runtime.Value {
		b := f(a.Num)
		if math.IsNaN(b) {
			return runtime.Fail(at, undefined, op, a.Num)
		}
		return runtime.Number(b)
	})
}

func (m *Machine) sqrt(x Value) Value { return m.function("sqrt", x, math.Sqrt) }

func (m *Machine) log(x Value) Value {
	if p, ok := x.(*polynomial); ok {
		return logarithm{p}
	}
	y := m.function("log", x, math.Log)
	if node, ok := y.(*runtime.Node); ok {
		return node.As(runtime.Logarithm)
	}
	return y
}

func (m *Machine) exp(x Value) Value {
	switch x := x.(type) {
	case logarithm:
		return x.of
	case *runtime.Node:
		if x.Kind == runtime.Logarithm && !m.Graph.Naive {
			// All that is left of the logarithm is its failure on a negative number.
			return m.function("exp of log", x.Args[0], func(a float64) float64 {
				if a < 0 {
					return math.NaN()
				}
				return a
			})
		}
	}
	return m.function("exp", x, math.Exp)
}
