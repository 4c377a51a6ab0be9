package celgraph

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// field returns the field that e selects, if it is known to be of one of the library's objects.
func (p *planner) field(e ast.Expr) *cellib.Field {
	if e.Kind() == ast.SelectKind && !e.AsSelect().IsTestOnly() {
		if object := cellib.ObjectOf(p.tree.GetType(e.AsSelect().Operand().ID())); object != nil {
			return object.Field(e.AsSelect().FieldName())
		}
	}
	return nil
}

// selection plans a.b and has(a.b).
func (p *planner) selection(e ast.Expr) term {
	operand, key, at := p.term(e.AsSelect().Operand()), types.String(e.AsSelect().FieldName()), p.site(e)
	if field := p.field(e); field != nil {
		return func(f *runtime.Frame, locals []ref.Val) ref.Val {
			v := operand(f, locals)
			if failed(v) {
				return v
			}
			return at.placed(field.Get(v.Value()))
		}
	} else if !e.AsSelect().IsTestOnly() {
		return entry(operand, fixed(key), false, at)
	}
	return applying(func(args ...ref.Val) ref.Val {
		from, _ := unwrapped(args[0])
		if from == nil {
			return types.False
		}
		qualifier, _ := qualifiers.NewQualifier(nil, 0, key, false) // a string is a valid key
		_, present, err := qualifier.QualifyIfPresent(nil, from, true)
		if err != nil {
			return types.WrapErr(err)
		}
		return types.Bool(present)
	}, []term{operand}, at)
}

// qualifiers is how cel-go looks into a list, a map or an object.
var qualifiers = interpreter.NewAttributeFactory(nil, cellib.Adapter{}, nil)

// entry plans a[k] and, if optional, a[?k] and a.?k. What is selected from an optional is optional too.
func entry(operand, key term, optional bool, at site) term {
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		from, wrapped := unwrapped(operand(f, locals))
		if from == nil {
			return types.OptionalNone
		} else if failed(from) {
			return from
		}
		k := key(f, locals)
		if failed(k) {
			return k
		}
		v, err := lookUp(from, k, optional || wrapped)
		if err != nil {
			return at.placed(types.WrapErr(err))
		}
		return v
	}
}

func lookUp(from, key ref.Val, optional bool) (ref.Val, error) {
	if object, ok := from.(*cellib.Document); ok && !optional {
		if v, found := object.Find(key); found {
			return v, nil
		}
	}
	qualifier, err := qualifiers.NewQualifier(nil, 0, key, false)
	if err != nil {
		return nil, err
	} else if !optional {
		v, err := qualifier.Qualify(nil, from)
		return cellib.Value(v), err
	}
	v, present, err := qualifier.QualifyIfPresent(nil, from, false)
	if !present {
		return types.OptionalNone, err
	}
	return types.OptionalOf(cellib.Value(v)), err
}

// unwrapped returns what an optional holds, which is nil if it is empty, and any other value as it is.
func unwrapped(v ref.Val) (_ ref.Val, wasOptional bool) {
	optional, is := v.(*types.Optional)
	if !is {
		return v, false
	} else if !optional.HasValue() {
		return nil, true
	}
	return optional.GetValue(), true
}

// item plans an element of a list or a value in a map. An optional one gives nil if it is to be left out.
func (p *planner) item(e ast.Expr, optional bool) term {
	t, at := p.term(e), p.site(e)
	if !optional {
		return t
	}
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		v, wasOptional := unwrapped(t(f, locals))
		if !wasOptional {
			return at.unfit(v)
		}
		return v
	}
}

func (p *planner) list(e ast.Expr) term {
	var items []term
	for i, element := range e.AsList().Elements() {
		items = append(items, p.item(element, slices.Contains(e.AsList().OptionalIndices(), int32(i))))
	}
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		var list cellib.Builder
		for _, item := range items {
			if v := item(f, locals); failed(v) {
				return v
			} else if v != nil {
				list.Add(v)
			}
		}
		return list.List()
	}
}

func (p *planner) table(e ast.Expr) term {
	var parts []term // a key, its value, and so on
	for _, entry := range e.AsMap().Entries() {
		pair := entry.AsMapEntry()
		parts = append(parts, p.term(pair.Key()), p.item(pair.Value(), pair.IsOptional()))
	}
	return applying(func(pairs ...ref.Val) ref.Val {
		entries := make(map[ref.Val]ref.Val, len(pairs)/2)
		for pair := range slices.Chunk(pairs, 2) {
			if entries[pair[0]] = pair[1]; pair[1] == nil {
				delete(entries, pair[0])
			}
		}
		return types.NewRefValMap(cellib.Adapter{}, entries)
	}, parts, p.site(e))
}
