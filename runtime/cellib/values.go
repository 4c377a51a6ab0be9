package cellib

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// Adapter turns decoded JSON into CEL values without cel-go's reflection.
type Adapter struct{}

// Value returns decoded JSON as a CEL value.
func Value(v any) ref.Val { return Adapter{}.NativeToValue(v) }

func (Adapter) NativeToValue(v any) ref.Val {
	switch v := v.(type) {
	case ref.Val:
		return v
	case string:
		return types.String(v)
	case map[string]any:
		return &Document{v}
	case []string:
		return Strings(v)
	case []any:
		return &list[any]{items: v, wrap: Value}
	}
	return types.DefaultTypeAdapter.NativeToValue(v)
}

// Native returns a CEL value as decoded JSON.
func Native(v ref.Val) any {
	switch v := v.(type) {
	case traits.Mapper:
		object := map[string]any{}
		for it := v.Iterator(); it.HasNext() == types.True; {
			key := it.Next()
			object[String(key.ConvertToType(types.StringType))] = Native(v.Get(key))
		}
		return object
	case traits.Lister:
		items := []any{}
		for it := v.Iterator(); it.HasNext() == types.True; {
			items = append(items, Native(it.Next()))
		}
		return items
	case types.Int:
		return float64(v)
	case types.Null:
		return nil
	}
	return v.Value()
}

// String returns the string that v holds, or "".
func String(v ref.Val) string {
	s, _ := v.(types.String)
	return string(s)
}

func text(s string) ref.Val { return types.String(s) }

func truth(b bool) ref.Val { return types.Bool(b) }

func whole[N int | int64](n N) ref.Val { return types.Int(n) }
