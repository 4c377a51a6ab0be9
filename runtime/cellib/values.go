package cellib

import (
	"reflect"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/runtime"
)

// StringsType is the type of a list of strings.
var StringsType = types.NewListType(types.StringType)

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

// StringsOf returns a string, or the strings of a list, as a slice that must not be changed.
// It reports false for any other value.
func StringsOf(v ref.Val) ([]string, bool) {
	switch v := v.(type) {
	case *list[string]:
		return v.items, true
	case types.String:
		return []string{string(v)}, true
	case traits.Lister:
		var items []string
		for it := v.Iterator(); it.HasNext() == types.True; {
			s, ok := it.Next().(types.String)
			if !ok {
				return nil, false
			}
			items = append(items, string(s))
		}
		return items, true
	}
	return nil, false
}

// Texts returns the strings of a list that this package made, without copying them.
func Texts(v ref.Val) ([]string, bool) {
	if l, ok := v.(*list[string]); ok {
		return l.items, true
	}
	return nil, false
}

// Empty is the empty list, of any type.
var Empty ref.Val = &list[string]{wrap: text}

// Strings returns items as a CEL list.
func Strings(items []string) ref.Val {
	if len(items) == 0 {
		return Empty
	}
	return &list[string]{items: items, wrap: text}
}

// Set is [Strings] for a list that is searched often: `in` takes constant time.
func Set(items []string) ref.Val {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return &list[string]{items: items, wrap: text, set: &index{set, weighTexts(items)}}
}

// An index is what a [Set] knows of its elements without a pass over them.
type index struct {
	has    map[string]bool
	weight runtime.Work
}

func isSet(v ref.Val) bool {
	l, ok := v.(*list[string])
	return ok && l.set != nil
}

// Partial is the elements that a search found, where it could not tell of some others.
type Partial struct{ traits.Lister }

// Join returns one list followed by another. cel-go's own result fills itself in when it is first read, so events could not share it.
func Join(left, right traits.Lister) ref.Val {
	if left.Size() == types.IntZero {
		return right
	} else if right.Size() == types.IntZero {
		return left
	}
	if first, ok := Texts(left); ok {
		if second, ok := Texts(right); ok {
			return Strings(slices.Concat(first, second))
		}
	}
	return List(slices.Concat(Elements(left), Elements(right)))
}

// A Builder makes a list. One of strings alone is held as such, which is how the library takes it.
type Builder struct {
	texts []string
	items []ref.Val
}

// Add appends an element.
func (b *Builder) Add(v ref.Val) {
	if s, ok := v.(types.String); ok && b.items == nil {
		b.texts = grown(b.texts, string(s))
		return
	}
	for _, s := range b.texts {
		b.items = append(b.items, text(s))
	}
	b.texts, b.items = nil, grown(b.items, v)
}

func grown[T any](items []T, item T) []T {
	if items == nil {
		items = make([]T, 0, 4)
	}
	return append(items, item)
}

// List returns the elements so far.
func (b *Builder) List() ref.Val {
	if b.items != nil {
		return List(b.items)
	}
	return Strings(b.texts)
}

func text(s string) ref.Val { return types.String(s) }

// A list is a Go slice as CEL sees it. What policies do often is direct, and the rest is cel-go's.
type list[T any] struct {
	items []T
	wrap  func(T) ref.Val
	set   *index
}

func (l *list[T]) generic() traits.Lister {
	values := make([]ref.Val, len(l.items))
	for i, item := range l.items {
		values[i] = l.wrap(item)
	}
	return types.NewRefValList(Adapter{}, values)
}

func (l *list[T]) Type() ref.Type                              { return types.ListType }
func (l *list[T]) Value() any                                  { return l.items }
func (l *list[T]) Size() ref.Val                               { return types.Int(len(l.items)) }
func (l *list[T]) IsZeroValue() bool                           { return len(l.items) == 0 }
func (l *list[T]) Iterator() traits.Iterator                   { return &iterator[T]{list: l} }
func (l *list[T]) Equal(other ref.Val) ref.Val                 { return l.generic().Equal(other) }
func (l *list[T]) ConvertToType(t ref.Type) ref.Val            { return l.generic().ConvertToType(t) }
func (l *list[T]) ConvertToNative(t reflect.Type) (any, error) { return l.generic().ConvertToNative(t) }

func (l *list[T]) Get(index ref.Val) ref.Val {
	if i, ok := index.(types.Int); ok && i >= 0 && int(i) < len(l.items) {
		return l.wrap(l.items[i])
	}
	return l.generic().Get(index)
}

func (l *list[T]) Contains(v ref.Val) ref.Val {
	texts, isTexts := any(l).(*list[string])
	s, isText := v.(types.String)
	switch {
	case !isTexts || !isText:
		return l.generic().Contains(v)
	case l.set != nil:
		return types.Bool(l.set.has[string(s)])
	}
	return types.Bool(slices.Contains(texts.items, string(s)))
}

func (l *list[T]) Add(other ref.Val) ref.Val {
	if more, ok := other.(traits.Lister); ok {
		return Join(l, more)
	}
	return types.MaybeNoSuchOverloadErr(other)
}

type iterator[T any] struct {
	ref.Val // an iterator is never used as a value
	list    *list[T]
	next    int
}

func (it *iterator[T]) HasNext() ref.Val { return types.Bool(it.next < len(it.list.items)) }

func (it *iterator[T]) Next() ref.Val {
	it.next++
	return it.list.wrap(it.list.items[it.next-1])
}
