package cellib

import (
	"fmt"
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// An Object describes a Go type to CEL.
type Object struct {
	Type   *types.Type
	Fields []Field
}

// A Field is one thing that CEL can read of an object.
type Field struct {
	Name, Doc string
	Type      *types.Type
	Get       func(object any) ref.Val
	OneOf     []string // all that it can be, if that is known

	// Known is set for a fact, which is fetched when it is read and may be unknown.
	Known func(object any) bool

	// Text and Texts read a field of that type without boxing it, for the compiler's index.
	Text  func(object any) string
	Texts func(object any) []string
}

// Field returns the named field, or nil.
func (o *Object) Field(name string) *Field {
	for i := range o.Fields {
		if o.Fields[i].Name == name {
			return &o.Fields[i]
		}
	}
	return nil
}

func field[T any](name, doc string, typ *types.Type, get func(T) ref.Val) Field {
	return Field{Name: name, Doc: doc, Type: typ, Get: func(o any) ref.Val { return get(o.(T)) }}
}

func textField[T any](name, doc string, get func(T) string) Field {
	f := field(name, doc, types.StringType, func(o T) ref.Val { return types.String(get(o)) })
	f.Text = func(o any) string { return get(o.(T)) }
	return f
}

func (f Field) oneOf(values ...string) Field {
	f.OneOf = values
	return f
}

func textsField[T any](name, doc string, get func(T) []string) Field {
	f := field(name, doc, StringsType, func(o T) ref.Val { return Strings(get(o)) })
	f.Texts = func(o any) []string { return get(o.(T)) }
	return f
}

func boolField[T any](name, doc string, get func(T) bool) Field {
	return field(name, doc, types.BoolType, func(o T) ref.Val { return types.Bool(get(o)) })
}

// objects returns pointers to Go values as a CEL list of objects of the given type.
func objects[T any](typ *types.Type, items []*T) ref.Val {
	boxes := make([]object, len(items))
	values := make([]ref.Val, len(items))
	for i, item := range items {
		boxes[i] = object{typ, item}
		values[i] = &boxes[i]
	}
	return List(values)
}

type object struct {
	typ   *types.Type
	value any
}

func (o *object) Type() ref.Type { return o.typ }
func (o *object) Value() any     { return o.value }

func (o *object) Equal(other ref.Val) ref.Val {
	same, ok := other.(*object)
	return types.Bool(ok && same.value == o.value)
}

func (o *object) ConvertToType(t ref.Type) ref.Val {
	if t == types.TypeType {
		return o.typ
	}
	return types.NewErr("a %s cannot become a %s", o.typ, t.TypeName())
}

func (o *object) ConvertToNative(t reflect.Type) (any, error) {
	return nil, fmt.Errorf("a %s cannot become a %s", o.typ, t)
}

// Get serves a field of an object whose type the checker did not know.
func (o *object) Get(name ref.Val) ref.Val {
	if f := ObjectOf(o.typ).Field(String(name)); f != nil {
		return f.Get(o.value)
	}
	return types.NewErr("a %s has no field %v", o.typ, name)
}

// IsSet serves has() on an object whose type the checker did not know.
func (o *object) IsSet(name ref.Val) ref.Val {
	f := ObjectOf(o.typ).Field(String(name))
	return types.Bool(f != nil && f.isSet(o.value))
}

func (f *Field) isSet(object any) bool { return f.Known == nil || f.Known(object) }

// provider tells cel-go of the library's objects.
type provider struct{ *types.Registry }

func (p provider) FindStructType(name string) (*types.Type, bool) {
	if o := Objects()[name]; o != nil {
		return types.NewTypeTypeWithParam(o.Type), true
	}
	return p.Registry.FindStructType(name)
}

func (p provider) FindStructFieldType(name, fieldName string) (*types.FieldType, bool) {
	o := Objects()[name]
	if o == nil || o.Field(fieldName) == nil {
		return nil, false
	}
	f := o.Field(fieldName)
	return &types.FieldType{
		Type:  f.Type,
		IsSet: f.isSet,
		GetFrom: func(object any) (any, error) {
			v := f.Get(object)
			if failure, failed := v.(*types.Err); failed { // cel-go gives only a Go error its place
				return nil, failure.Unwrap()
			}
			return v, nil
		},
	}, true
}
