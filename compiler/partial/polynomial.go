package partial

import (
	"math"

	"github.com/bdsl-lang/bdsl/runtime"
)

// Above this degree, sums of moments lose more to cancellation than quadrature does.
const maxDegree = 12

// A polynomial is a number that depends on the variable of an expectation. Applying a function to
// the bare variable yields its coefficients, or unwinds with notPolynomial.
type polynomial struct {
	variable int  // inner expectations have higher numbers
	terms    List // by rising power; each may be a polynomial in an outer variable
}

// A logarithm of a polynomial is kept as such, since a log likelihood is soon exponentiated.
type logarithm struct{ of *polynomial }

// notPolynomial unwinds to the expectation that made the variable.
type notPolynomial struct{ variable int }

// variableOf returns the innermost variable that v depends on, or 0.
func variableOf(v Value) int {
	switch v := v.(type) {
	case *polynomial:
		return v.variable
	case logarithm:
		return v.of.variable
	}
	return 0
}

func plain(v Value) bool { return variableOf(v) == 0 }

func needPlain(v Value) {
	if !plain(v) {
		panic(notPolynomial{variableOf(v)})
	}
}

// termsOf returns the coefficients of v in the variable, of which v has none further in.
func termsOf(v Value, variable int) List {
	if variableOf(v) != variable {
		return List{v}
	}
	p, ok := v.(*polynomial)
	if !ok {
		panic(notPolynomial{variable})
	}
	return p.terms
}

// termwise combines the coefficients of x and y, power by power.
func (m *Machine) termwise(x, y Value, op func(a, b Value) Value) Value {
	variable := max(variableOf(x), variableOf(y))
	xs, ys := termsOf(x, variable), termsOf(y, variable)
	term := func(terms List, i int) Value {
		if i < len(terms) {
			return terms[i]
		}
		return zero
	}
	return &polynomial{variable, m.generate(max(len(xs), len(ys)), func(i int) Value { return op(term(xs, i), term(ys, i)) })}
}

func (m *Machine) polynomialArithmetic(op string, x, y Value) Value {
	variable := max(variableOf(x), variableOf(y))
	for _, v := range [...]Value{x, y} {
		// Multiplying out would mix Inf with -Inf where no single point does.
		if f, ok := known(v); ok && math.IsInf(f, 0) {
			panic(notPolynomial{variable})
		}
	}
	switch {
	case op == "+" && is(x, 0), op == "*" && is(x, 1):
		return y
	case (op == "+" || op == "-") && is(y, 0), op == "*" && is(y, 1):
		return x
	case op == "+" && (isLogarithm(x) || isLogarithm(y)) && safeToExponentiate(x) && safeToExponentiate(y):
		return m.log(m.mul(m.exp(x), m.exp(y)))
	case op == "+":
		return m.termwise(x, y, m.add)
	case op == "-":
		return m.termwise(x, y, m.sub)
	case op == "*":
		return m.multiplyOut(variable, termsOf(x, variable), termsOf(y, variable))
	case op == "/" && plain(y) && !is(y, 0):
		xs := termsOf(x, variable)
		return &polynomial{variable, m.generate(len(xs), func(i int) Value { return m.div(xs[i], y) })}
	case op == "/" && !plain(y):
		panic(notPolynomial{variableOf(y)})
	}
	panic(notPolynomial{variable})
}

func isLogarithm(v Value) bool {
	_, ok := v.(logarithm)
	return ok
}

func safeToExponentiate(v Value) bool {
	x, ok := known(v)
	return isLogarithm(v) || ok && math.Abs(x) < 40
}

func (m *Machine) multiplyOut(variable int, xs, ys List) Value {
	degree := len(xs) + len(ys) - 2
	if degree > maxDegree {
		panic(notPolynomial{variable})
	}
	terms := m.generate(degree+1, func(int) Value { return zero })
	for i, x := range xs {
		for j, y := range ys {
			terms[i+j] = m.add(terms[i+j], m.mul(x, y))
		}
	}
	return &polynomial{variable, terms}
}

func (m *Machine) mergePolynomials(test *runtime.Node, a, b Value) Value {
	if isLogarithm(a) || isLogarithm(b) {
		return m.log(m.merge(test, m.exp(a), m.exp(b)))
	}
	return m.termwise(m.scalar(a, numeric), m.scalar(b, numeric), func(a, b Value) Value { return m.merge(test, a, b) })
}
