package celgraph

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// run is a probe's part in one event: it follows its path, and marks the atoms that it finds.
func (p *probe) run(f *runtime.Frame) runtime.Value {
	root := f.Eval(p.root)
	if root.Ref == cellib.Empty && len(p.hops) == 0 && p.expects == sizes {
		return runtime.Bool(p.compare(f, 0))
	} else if root.Ref == cellib.Empty && len(p.hops) > 0 && p.hops[0].key == nil {
		return runtime.Bool(true)
	}
	if !root.Failed() && p.follow(f, root.CEL(), p.hops) {
		return runtime.Bool(true)
	}
	for _, a := range p.atoms {
		a.mark(f)
	}
	return runtime.Bool(false)
}

// follow looks at what hops lead to from v, which is a CEL value or decoded JSON.
func (p *probe) follow(f *runtime.Frame, v any, hops []hop) bool {
	if len(hops) == 0 {
		return p.look(f, v)
	}
	h, rest := hops[0], hops[1:]
	switch boxed := v.(type) {
	case []any:
		return h.key == nil && followEach(p, f, boxed, rest)
	case *cellib.Document:
		if h.key == nil || h.field != nil {
			return false
		}
		item, present := boxed.Fields[*h.key]
		return present && p.follow(f, item, rest)
	case ref.Val:
		if items, ok := cellib.Items(boxed); ok && h.key == nil {
			return followEach(p, f, items, rest)
		} else if items, ok := cellib.Texts(boxed); ok && h.key == nil && len(rest) == 0 {
			return p.lookAll(f, items)
		}
		v = boxed.Value()
	}
	switch {
	case h.field != nil && h.field.Text != nil && len(rest) == 0 && p.expects == texts:
		p.lookUp(f, h.field.Text(v))
		return true
	case h.field != nil && h.field.Texts != nil && len(rest) == 1 && rest[0].key == nil:
		return p.lookAll(f, h.field.Texts(v))
	case h.field != nil:
		return p.follow(f, h.field.Get(v), rest)
	case h.key != nil:
		object, _ := v.(map[string]any)
		item, present := object[*h.key]
		return present && p.follow(f, item, rest)
	}
	switch items := v.(type) {
	case []string:
		return len(items) == 0 || len(rest) == 0 && p.lookAll(f, items)
	case []any:
		return followEach(p, f, items, rest)
	case []ref.Val:
		return followEach(p, f, items, rest)
	}
	return false
}

func followEach[T any](p *probe, f *runtime.Frame, items []T, hops []hop) bool {
	for _, item := range items {
		if !p.follow(f, item, hops) {
			return false
		}
	}
	return true
}

func (p *probe) lookAll(f *runtime.Frame, items []string) bool {
	if p.expects == anything && len(items) > 0 {
		p.present.mark(f)
	}
	if p.expects == texts {
		for _, item := range items {
			p.lookUp(f, item)
		}
	}
	return p.expects == texts || p.expects == anything || len(items) == 0
}

func (p *probe) look(f *runtime.Frame, v any) bool {
	switch p.expects {
	case texts:
		text, ok := v.(string)
		if boxed, isBoxed := v.(types.String); isBoxed {
			text, ok = string(boxed), true
		}
		p.lookUp(f, text)
		return ok
	case numbers:
		switch x := v.(type) {
		case float64:
			return p.compare(f, x)
		case types.Double:
			return p.compare(f, float64(x))
		case types.Int:
			return p.compare(f, float64(x))
		}
		return false
	case sizes:
		list, ok := v.(traits.Lister)
		return ok && p.compare(f, float64(list.Size().(types.Int)))
	case truths:
		if v == false || v == types.False {
			return true
		}
		p.present.mark(f)
		return v == true || v == types.True
	}
	p.present.mark(f)
	return true
}

func (p *probe) lookUp(f *runtime.Frame, text string) {
	if p.present != nil {
		p.present.mark(f)
	}
	if p.lengths&lengthBit(text) != 0 {
		for _, a := range p.equals[text] {
			a.mark(f)
		}
	}
	if p.finder != nil && text != "" {
		p.finder.Find(text, func(i int) {
			for _, a := range p.holders[i] {
				a.mark(f)
			}
		})
	}
}
