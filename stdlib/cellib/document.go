package cellib

import (
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// A document is a JSON object as CEL sees it. Looking a key up is direct, and the rest is cel-go's.
type document struct{ fields map[string]any } // a map itself could not be hashed, which cel-go does for `in`

func (d *document) generic() traits.Mapper { return types.NewStringInterfaceMap(adapter{}, d.fields) }

func (d *document) Type() ref.Type                   { return types.MapType }
func (d *document) Value() any                       { return d.fields }
func (d *document) Size() ref.Val                    { return types.Int(len(d.fields)) }
func (d *document) IsZeroValue() bool                { return len(d.fields) == 0 }
func (d *document) Iterator() traits.Iterator        { return d.generic().Iterator() }
func (d *document) Equal(other ref.Val) ref.Val      { return d.generic().Equal(other) }
func (d *document) ConvertToType(t ref.Type) ref.Val { return d.generic().ConvertToType(t) }
func (d *document) ConvertToNative(t reflect.Type) (any, error) {
	return d.generic().ConvertToNative(t)
}

func (d *document) Find(key ref.Val) (ref.Val, bool) {
	if name, ok := key.(types.String); ok {
		if v, found := d.fields[string(name)]; found {
			return Value(v), true
		}
	}
	return nil, false
}

func (d *document) Contains(key ref.Val) ref.Val {
	name, isText := key.(types.String)
	_, found := d.fields[string(name)]
	return types.Bool(isText && found)
}

func (d *document) Get(key ref.Val) ref.Val {
	if v, found := d.Find(key); found {
		return v
	}
	return types.NewErr("no such key: %v", key)
}
