package cellib

import (
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// A Document is a JSON object as CEL sees it. Looking a key up is direct, and the rest is cel-go's.
type Document struct{ Fields map[string]any } // a map itself could not be hashed, which cel-go does for `in`

func (d *Document) generic() traits.Mapper { return types.NewStringInterfaceMap(Adapter{}, d.Fields) }

func (d *Document) Type() ref.Type                   { return types.MapType }
func (d *Document) Value() any                       { return d.Fields }
func (d *Document) Size() ref.Val                    { return types.Int(len(d.Fields)) }
func (d *Document) IsZeroValue() bool                { return len(d.Fields) == 0 }
func (d *Document) Iterator() traits.Iterator        { return d.generic().Iterator() }
func (d *Document) Equal(other ref.Val) ref.Val      { return d.generic().Equal(other) }
func (d *Document) ConvertToType(t ref.Type) ref.Val { return d.generic().ConvertToType(t) }
func (d *Document) ConvertToNative(t reflect.Type) (any, error) {
	return d.generic().ConvertToNative(t)
}

func (d *Document) Find(key ref.Val) (ref.Val, bool) {
	if name, ok := key.(types.String); ok {
		if v, found := d.Fields[string(name)]; found {
			return Value(v), true
		}
	}
	return nil, false
}

func (d *Document) Contains(key ref.Val) ref.Val {
	name, isText := key.(types.String)
	_, found := d.Fields[string(name)]
	return types.Bool(isText && found)
}

func (d *Document) Get(key ref.Val) ref.Val {
	if v, found := d.Find(key); found {
		return v
	}
	return types.NewErr("no such key: %v", key)
}
