package partial

import (
	"fmt"
	"math"
	"strconv"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
)

const (
	bytesPerStep = 8
	maxText      = 1 << 20 // bytes that text may join at run time
)

func textPrimitives() []*Function {
	return []*Function{
		primitive("(text x...)", "Joins strings, symbols, booleans and numbers (to 3 significant digits) into a string.",
			func(m *Machine, args List) Value {
				var joined Value = ""
				for _, arg := range args {
					joined = m.join(joined, m.text(arg))
				}
				return joined
			}),
		primitive("(percent p)", `A probability as a string, such as "42%".`, func(m *Machine, args List) Value {
			return m.spell("percent", m.scalar(args[0], numeric), func(v runtime.Value) string { return percent(v.Num) })
		}),
		primitive("(error message)", "Fails with a message.", func(m *Machine, args List) Value {
			message := m.text(args[0])
			if known, ok := message.(string); ok {
				m.Fail("%s", known)
			}
			at := m.At
			return m.unary("error "+at.String(), types.ErrorType, message, func(v runtime.Value) runtime.Value {
				return runtime.Fail(at, "%s", v.Text())
			})
		}),
		primitive("(print x)", "Writes a line and yields x.", func(m *Machine, args List) Value {
			needPlain(args[0])
			line, ok := args[0].(string)
			if !ok {
				line = m.Format(args[0], false)
			}
			m.Charge(printSteps + len(line))
			if m.Output != nil {
				if _, err := fmt.Fprintln(m.Output, printable(line)); err != nil {
					m.Abort(err)
				}
			}
			return args[0]
		}),
	}
}

const printSteps = 50

// text returns a scalar as a string.
func (m *Machine) text(v Value) Value {
	switch v := v.(type) {
	case Symbol:
		return string(v)
	case int64:
		return strconv.FormatInt(v, 10)
	}
	if classOf(v) == textual {
		return v
	}
	return m.spell("text", v, func(v runtime.Value) string {
		switch classAtRunTime(v) {
		case numeric:
			return rounded(v.Num)
		case textual:
			return v.Text()
		}
		return types.Format(v.Ref)
	})
}

// spell applies f to a scalar, now or at run time.
func (m *Machine) spell(op string, v Value, f func(runtime.Value) string) Value {
	if x, ok := known(v); ok {
		m.Charge(printSteps)
		return f(runtime.Number(x))
	}
	if b, ok := v.(bool); ok {
		return f(runtime.Bool(b))
	}
	return m.unary(op, runtime.TextType, v, func(v runtime.Value) runtime.Value { return runtime.Text(f(v)) })
}

func (m *Machine) join(x, y Value) Value {
	a, knownX := x.(string)
	b, knownY := y.(string)
	switch {
	case knownX && knownY:
		m.Charge((len(a) + len(b)) / bytesPerStep)
		return a + b
	case x == "":
		return y
	}
	at := m.At
	return m.binary("join", runtime.TextType, x, y, func(a, b runtime.Value) runtime.Value {
		if len(a.Text())+len(b.Text()) > maxText {
			return runtime.Fail(at, "the text is longer than %d bytes", maxText)
		}
		return runtime.Text(a.Text() + b.Text())
	})
}

// rounded keeps three significant digits, or all of a whole part that has more.
func rounded(x float64) string {
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return "Inf"
	case size >= 100 && size < 1e15:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// percent never rounds a possibility to 0% or a doubt to 100%.
func percent(p float64) string {
	switch {
	case p > 0 && p < 0.001:
		return "<0.1%"
	case p > 0.999 && p < 1:
		return ">99.9%"
	case p > 0 && p < 0.01, p > 0.99 && p < 1:
		return strconv.FormatFloat(100*p, 'f', 1, 64) + "%"
	}
	return strconv.FormatFloat(100*p, 'f', 0, 64) + "%"
}
