package partial

import (
	"errors"
	"slices"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
)

// A choice is one of two values that no node can hold, such as two functions, picked at run time.
// An operation on it is done to both.
type choice struct {
	test            *runtime.Node
	then, otherwise Value
}

func (c *choice) describe() string {
	// A choice may hold very many others, so look down its two edges only.
	first, last := c.then, c.otherwise
	for inner, ok := first.(*choice); ok; inner, ok = first.(*choice) {
		first = inner.then
	}
	for inner, ok := last.(*choice); ok; inner, ok = last.(*choice) {
		last = inner.otherwise
	}
	if Describe(first) == Describe(last) {
		return Describe(first) + " that depends on the event"
	}
	return Describe(first) + " in one branch and " + Describe(last) + " in another"
}

// If evaluates the branch that test picks, or lowers both if test is not known yet.
func (m *Machine) If(test Value, then, otherwise func() Value) Value {
	if known, ok := test.(bool); ok {
		if known {
			return then()
		}
		return otherwise()
	}
	return m.Each(test, func(test Value) Value {
		node := m.lift(m.scalar(test, boolean))
		return m.merge(node, m.branch(then), m.branch(otherwise))
	})
}

// pick is If for branches that are already evaluated.
func (m *Machine) pick(test, then, otherwise Value) Value {
	return m.If(test, func() Value { return then }, func() Value { return otherwise })
}

// require returns v if ok holds, and otherwise fails, now or at run time.
func (m *Machine) require(ok, v Value, message string) Value {
	if ok == true {
		return v
	}
	return m.If(ok, func() Value { return v }, func() Value { m.Fail("%s", message); return nil })
}

// After returns v, unless the earlier value fails at run time.
func (m *Machine) After(earlier, v Value) Value {
	return m.Each(earlier, func(earlier Value) Value {
		if _, unknown := earlier.(*runtime.Node); !unknown {
			return v
		}
		return m.pick(m.unary("succeeds", runtime.BoolType, earlier, func(runtime.Value) runtime.Value { return runtime.Bool(true) }), v, v)
	})
}

// branch evaluates something that may not be needed at run time, so its failure waits until then.
func (m *Machine) branch(f func() Value) Value {
	m.Enter()
	defer m.Leave()
	v, stop := catch(m, f, func(a abort) bool { return a.byValue })
	if stop == nil {
		return v
	}
	d, _ := errors.AsType[*lang.Diagnostic](stop.err)
	failure := runtime.Fail(d.Span, "%s", d.Message)
	return m.node("fail "+d.Error(), types.ErrorType, func(*runtime.Frame) runtime.Value { return failure })
}

// Each applies f to v, or to each value that v may turn out to be.
func (m *Machine) Each(v Value, f func(Value) Value) Value {
	if !undecided(v) {
		return f(v)
	}
	c, ok := v.(*choice)
	if !ok {
		return v
	}
	return m.If(c.test, func() Value { return m.Each(c.then, f) }, func() Value { return m.Each(c.otherwise, f) })
}

// strictly is Each over all of args.
func (m *Machine) strictly(args List, f func(*Machine, List) Value) Value {
	i := slices.IndexFunc(args, undecided)
	if i < 0 {
		return f(m, args)
	}
	return m.Each(args[i], func(v Value) Value {
		m.Charge(len(args))
		decided := slices.Clone(args)
		decided[i] = v
		return m.strictly(decided, f)
	})
}

func undecided(v Value) bool {
	switch v := v.(type) {
	case *choice:
		return true
	case *runtime.Node:
		return classOf(v) == failing
	}
	return false
}

// merge returns the value that is a where test holds and b elsewhere.
func (m *Machine) merge(test *runtime.Node, a, b Value) Value {
	m.Charge(1)
	if test.Kind == runtime.Negation && !m.Graph.Naive {
		return m.merge(test.Args[0], b, a)
	}
	if xs, ok := a.(List); ok && len(xs) > 0 {
		if ys, ok := b.(List); ok && len(xs) == len(ys) {
			m.Enter()
			defer m.Leave()
			return m.generate(len(xs), func(i int) Value { return m.merge(test, xs[i], ys[i]) })
		}
	}
	typ := commonType(a, b)
	switch {
	case typ == nil:
		return &choice{test, a, b}
	case !plain(a) || !plain(b):
		return m.mergePolynomials(test, a, b)
	case a == true && b == false && !m.Graph.Naive:
		return test
	}
	then, otherwise := m.lift(a), m.lift(b)
	unbox := typ == runtime.NumberType // a CEL int must not come out of a node that is typed double
	return m.node("if", typ, func(frame *runtime.Frame) runtime.Value {
		v := frame.Eval(test)
		switch {
		case v.Failed():
			return v
		case v.True():
			v = frame.Eval(then)
		default:
			v = frame.Eval(otherwise)
		}
		if unbox && !v.Failed() {
			v.Ref = nil
		}
		return v
	}, test, then, otherwise).As(runtime.Choice)
}

// commonType returns the type of a node that can hold a and b, or nil.
func commonType(a, b Value) *types.Type {
	s, t := typeOf(a), typeOf(b)
	if s == nil || t == nil {
		return nil
	}
	switch x, y := classOfType(s), classOfType(t); {
	case x == failing:
		return t
	case y == failing, s.IsExactType(t):
		return s
	case x == numeric && y == numeric:
		return runtime.NumberType
	case x == symbolic || y == symbolic: // at run time it could not be told from a string
		return nil
	case x == dynamic || y == dynamic:
		return types.DynType
	}
	return nil
}

func typeOf(v Value) *types.Type {
	if n, ok := v.(*runtime.Node); ok {
		return n.Type
	}
	return [...]*types.Type{
		numeric: runtime.NumberType, boolean: runtime.BoolType, textual: runtime.TextType, symbolic: runtime.SymbolType,
	}[classOf(v)]
}
