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

// Elements returns the items of any CEL list, in a slice that must not be changed.
func Elements(v ref.Val) []ref.Val {
	items, ok := Items(v)
	if list, isList := v.(traits.Lister); !ok && isList {
		for it := list.Iterator(); it.HasNext() == types.True; {
			items = append(items, it.Next())
		}
	}
	return items
}

func texts(v ref.Val) []string {
	all, _ := StringsOf(v)
	return all
}

// Items returns the elements of a list of objects without copying them, if v is such a list.
func Items(v ref.Val) ([]ref.Val, bool) {
	if l, ok := v.(*list[ref.Val]); ok {
		return l.items, true
	}
	return nil, v == Empty
}

// List returns items as a CEL list.
func List(items []ref.Val) ref.Val {
	if len(items) == 0 {
		return Empty
	}
	return &list[ref.Val]{items: items, wrap: func(v ref.Val) ref.Val { return v }}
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

// filter returns the items to keep, in a slice that must not be changed. It copies none until one is dropped.
func filter[T any](items []T, keep func(T) bool) []T {
	kept := items[:0:0]
	for i, item := range items {
		switch {
		case !keep(item):
		case len(kept) == i:
			kept = items[: i+1 : i+1]
		default:
			kept = append(kept, item)
		}
	}
	return kept
}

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
