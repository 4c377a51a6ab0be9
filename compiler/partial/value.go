// Package partial is the partial evaluator's arithmetic: the values of BDSL, and its primitives.
//
// Every operation is written once and serves two times. Given values that are known, it computes
// the answer. Given a *runtime.Node, which stands for a scalar known only at run time, it adds
// to the decision graph. Measures keep their parameters as values, so the same holds for them.
package partial

import (
	"fmt"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
)

// A Value is an int64, float64, bool, string, Symbol, List, Map, *Function, *Effector or *Feature,
// a space, a measure or a kernel, or a *runtime.Node for a scalar known only at run time.
type Value = any

// A Symbol is a name as a value. It never equals a string.
type Symbol string

// A List holds values of any kinds.
type List []Value

// A Map is supplied by the host and read with lookup.
type Map map[string]Value

// A Feature declares a name and the space of its values.
type Feature struct {
	Name  string
	Space Value
}

// An Effector declares something that an agent can do.
type Effector struct {
	Name       string
	Parameters []Parameter
}

// A Parameter is one input of an effector.
type Parameter struct{ Name, Type string }

// Lift returns a number, boolean, string or symbol, known or not, as a node.
func Lift(g *runtime.Graph, v Value) (*runtime.Node, error) {
	switch v := v.(type) {
	case *runtime.Node:
		return v, nil
	case int64:
		return g.Const(runtime.NumberType, runtime.Number(float64(v))), nil
	case float64:
		return g.Const(runtime.NumberType, runtime.Number(v)), nil
	case bool:
		return g.Const(runtime.BoolType, runtime.Bool(v)), nil
	case string:
		return g.Const(runtime.TextType, runtime.Text(v)), nil
	case Symbol:
		return g.Const(runtime.SymbolType, runtime.Text(string(v))), nil
	}
	return nil, fmt.Errorf("expected a number, boolean, string or symbol, not %s", Describe(v))
}

// A class is what the type checks tell apart among scalars.
type class int

const (
	compound class = iota // not a scalar
	numeric
	boolean
	textual
	symbolic
	dynamic // of any class, so checked at run time
	opaque  // of a CEL type that BDSL can only pass along
	failing // a node that always fails, and so fits anywhere
)

func classOf(v Value) class {
	switch v := v.(type) {
	case int64, float64, *polynomial, logarithm:
		return numeric
	case bool:
		return boolean
	case string:
		return textual
	case Symbol:
		return symbolic
	case *runtime.Node:
		return classOfType(v.Type)
	}
	return compound
}

func classOfType(t *types.Type) class {
	switch t.Kind() {
	case types.DoubleKind, types.IntKind, types.UintKind:
		return numeric
	case types.BoolKind:
		return boolean
	case types.StringKind:
		return textual
	case types.DynKind, types.AnyKind:
		return dynamic
	case types.ErrorKind:
		return failing
	}
	if t.IsExactType(runtime.SymbolType) {
		return symbolic
	}
	return opaque
}

// classAtRunTime is the class of what a dynamic node turned out to hold.
func classAtRunTime(v runtime.Value) class {
	switch v.Ref.(type) {
	case nil, types.Double, types.Int, types.Uint:
		return numeric
	case types.Bool:
		return boolean
	case types.String:
		return textual
	}
	return opaque
}

func (c class) String() string {
	return [...]string{
		compound: "a value", numeric: "a number", boolean: "a boolean", textual: "a string", symbolic: "a symbol",
		dynamic: "a value of any type", opaque: "a CEL value", failing: "an error",
	}[c]
}

// Describe names the kind of v for a message: "a list", "a number".
func Describe(v Value) string {
	switch v := v.(type) {
	case List:
		return "a list"
	case Map:
		return "a map"
	case *Function:
		return "a function"
	case *Feature:
		return "a feature"
	case *Effector:
		return "an effector"
	case interface{ describe() string }:
		return v.describe()
	case *runtime.Node:
		if classOf(v) == opaque {
			return "a CEL " + v.Type.String()
		}
	}
	return classOf(v).String()
}
