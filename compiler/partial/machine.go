package partial

import (
	"io"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
)

// The limits that end a runaway program. A step is about the cost of evaluating one name.
const (
	maxSteps     = 15_000_000
	maxDepth     = 20_000
	nodeSteps    = 60
	elementSteps = 2
	maxRefund    = 100_000_000
)

// A Machine carries out operations on values, within a budget.
//
// Its methods report an error by unwinding to the nearest [Machine.Run], so that formulas read
// as formulas. They must be called only inside Run.
type Machine struct {
	Graph  *runtime.Graph
	Output io.Writer // for print; nil discards
	At     lang.Span // the user's expression that is being worked on

	steps, depth int
	exhausted    *lang.Diagnostic
	refunded     int

	integration
	variables int    // how many polynomial variables have been made
	path      uint64 // a hash of the comparisons made at the point being sampled
	height    int    // how many dimensions of quadrature lay within that point
}

// An abort unwinds to Run.
type abort struct {
	err error
	// byValue marks a fault of the values and not of the program. In a branch that may never be
	// taken it becomes a failing node.
	byValue bool
}

// Run returns what f computes, or the error that stopped it. Calls may nest.
func (m *Machine) Run(f func() Value) (Value, error) {
	v, stop := catch(m, f, always[abort])
	if stop != nil {
		return nil, stop.err
	}
	return v, nil
}

// catch runs f and stops an unwinding of type T that it accepts.
func catch[T any](m *Machine, f func() Value, accept func(T) bool) (v Value, caught *T) {
	at, depth, integration := m.At, m.depth, m.integration
	defer func() {
		m.At, m.depth, m.integration = at, depth, integration
		if r := recover(); r != nil {
			stop, ok := r.(T)
			if !ok || !accept(stop) {
				panic(r)
			}
			caught = &stop
		}
	}()
	return f(), nil
}

// Abort stops with err as it is.
func (m *Machine) Abort(err error) { panic(abort{err: err}) }

// Reject stops because the program is wrong, whatever the event.
func (m *Machine) Reject(code, format string, args ...any) {
	m.Abort(lang.Errorf(m.At, code, format, args...))
}

// Fail stops because of the values at hand.
func (m *Machine) Fail(format string, args ...any) {
	panic(abort{err: lang.Errorf(m.At, "evaluation", format, args...), byValue: true})
}

func (m *Machine) mistyped(want string, got Value) {
	m.Reject("type", "expected %s, not %s", want, Describe(got))
}

// as returns v as a T, which a message calls want.
func as[T any](m *Machine, v Value, want string) T {
	t, ok := v.(T)
	if !ok {
		m.mistyped(want, v)
	}
	return t
}

// Charge spends steps of the budget.
func (m *Machine) Charge(steps int) {
	if m.steps += steps; m.steps > maxSteps {
		m.exhaust("this takes too long to evaluate: the limit is %d steps", maxSteps)
	}
}

// refund gives back the steps taken since start, for one point of an integral in several
// dimensions. Those need more steps than anything else, and are known to be making progress.
func (m *Machine) refund(start int) {
	if steps := min(m.steps-start, maxRefund-m.refunded); m.exhausted == nil {
		m.steps -= steps
		m.refunded += steps
	}
}

// Enter goes one level deeper. Pair it with Leave.
func (m *Machine) Enter() {
	if m.depth++; m.depth > maxDepth {
		m.exhaust("this nests more than %d deep; does a function call itself without end?", maxDepth)
	}
}

// Leave undoes Enter.
func (m *Machine) Leave() { m.depth-- }

// exhaust ends all evaluation with one diagnostic, so that a file of runaways costs no more than one.
func (m *Machine) exhaust(format string, limit int) {
	if m.exhausted == nil {
		m.exhausted = lang.Errorf(m.At, "limit", format, limit)
	}
	m.steps = 1 << 30
	m.Abort(m.exhausted)
}

func (m *Machine) node(op string, typ *types.Type, run runtime.Run, args ...*runtime.Node) *runtime.Node {
	m.Charge(nodeSteps)
	return m.Graph.Add(op, typ, run, args...)
}

func (m *Machine) lift(v Value) *runtime.Node {
	needPlain(v)
	n, err := Lift(m.Graph, v)
	if err != nil {
		m.Reject("type", "%v", err)
	}
	return n
}

// unary adds a node that passes on a failure of x and otherwise applies f.
func (m *Machine) unary(op string, typ *types.Type, x Value, f func(runtime.Value) runtime.Value) *runtime.Node {
	arg := m.lift(x)
	return m.node(op, typ, func(frame *runtime.Frame) runtime.Value {
		v := frame.Eval(arg)
		if v.Failed() {
			return v
		}
		return f(v)
	}, arg)
}

// binary adds a node that passes on a failure of x or y and otherwise applies f.
func (m *Machine) binary(op string, typ *types.Type, x, y Value, f func(a, b runtime.Value) runtime.Value) *runtime.Node {
	left, right := m.lift(x), m.lift(y)
	return m.node(op, typ, func(frame *runtime.Frame) runtime.Value {
		a := frame.Eval(left)
		if a.Failed() {
			return a
		}
		b := frame.Eval(right)
		if b.Failed() {
			return b
		}
		return f(a, b)
	}, left, right)
}

// scalar returns v as a scalar of the class want, which a dynamic node checks at run time.
func (m *Machine) scalar(v Value, want class) Value {
	switch classOf(v) {
	case want, failing:
		return v
	case dynamic:
		at := m.At
		typ := map[class]*types.Type{numeric: runtime.NumberType, boolean: runtime.BoolType, textual: runtime.TextType}[want]
		return m.unary("as "+typ.String(), typ, v, func(v runtime.Value) runtime.Value {
			switch {
			case classAtRunTime(v) != want:
				return runtime.Fail(at, "expected %v, not a CEL %s", want, v.CEL().Type().TypeName())
			case want == numeric:
				return runtime.Number(v.Num)
			}
			return v
		})
	}
	m.mistyped(want.String(), v)
	return nil
}
