package runtime

import (
	"errors"
	"fmt"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// The types of nodes that BDSL computes with. A node made from CEL may have any CEL type.
var (
	NumberType = types.DoubleType
	BoolType   = types.BoolType
	TextType   = types.StringType
	SymbolType = types.NewOpaqueType("symbol") // held as text at run time
)

// Fits reports whether a value of type got will do where want is wanted.
func Fits(got, want *types.Type) bool {
	switch want {
	case NumberType:
		return got.Kind() == types.DoubleKind || got.Kind() == types.IntKind || got.Kind() == types.UintKind
	case TextType:
		return got.Kind() == types.StringKind || got == SymbolType
	}
	return want.IsAssignableType(got) || got.Kind() == want.Kind() && got.IsAssignableType(want)
}

// A Value is the result of a node. Numbers stay unboxed, so that arithmetic never allocates.
type Value struct {
	Num float64 // set for every number
	Ref ref.Val // nil for a plain number
}

// Number returns x as a Value.
func Number(x float64) Value { return Value{Num: x} }

// Bool returns b as a Value.
func Bool(b bool) Value { return Value{Ref: types.Bool(b)} }

// Text returns a string, or the name of a symbol, as a Value.
func Text(s string) Value { return Value{Ref: types.String(s)} }

// FromCEL returns the result of a CEL expression as a Value.
func FromCEL(v ref.Val) Value {
	switch n := v.(type) {
	case types.Double:
		return Value{Num: float64(n), Ref: v}
	case types.Int:
		return Value{Num: float64(n), Ref: v}
	case types.Uint:
		return Value{Num: float64(n), Ref: v}
	}
	return Value{Ref: v}
}

// CEL returns v as CEL sees it.
func (v Value) CEL() ref.Val {
	if v.Ref == nil {
		return types.Double(v.Num)
	}
	return v.Ref
}

// True reports whether v is the boolean true. A failure is not true, and not false either.
func (v Value) True() bool {
	b, _ := v.Ref.(types.Bool)
	return bool(b)
}

// Text returns the string or symbol that v holds, or "".
func (v Value) Text() string {
	s, _ := v.Ref.(types.String)
	return string(s)
}

// Failed reports whether v is the failure of an evaluation.
func (v Value) Failed() bool {
	_, failed := v.Ref.(*types.Err)
	return failed
}

// Fault returns why v failed, or nil.
func (v Value) Fault() *Fault {
	err, failed := v.Ref.(*types.Err)
	if !failed {
		return nil
	}
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	return &Fault{Message: err.Error()}
}

// Fail returns a failure. Failures are values, which nodes pass on as CEL does.
func Fail(at Place, format string, args ...any) Value {
	return Value{Ref: types.WrapErr(&Fault{Place: at, Message: fmt.Sprintf(format, args...)})}
}

// A Fault is an evaluation error and its place in the policy.
type Fault struct {
	Place   Place
	Message string
}

func (f *Fault) Error() string {
	if f.Place == nil {
		return f.Message
	}
	return f.Place.String() + ": " + f.Message
}

// A Place is a position in a policy, which prints as file:line:col.
type Place = fmt.Stringer
