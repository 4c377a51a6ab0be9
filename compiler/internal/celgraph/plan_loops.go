package celgraph

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// loop plans a comprehension, which only a macro can have written.
func (p *planner) loop(e ast.Expr) term {
	loop := e.AsComprehension()
	if isEmptyList(loop.IterRange()) {
		return p.binding(loop)
	}
	over, start := p.term(loop.IterRange()), p.term(loop.AccuInit())
	sum := p.declare(loop.AccuVar())
	result := p.term(loop.Result())
	c := &cursor{over, p.declare(loop.IterVar()), p.declare(loop.IterVar2()), loop.HasIterVar2(), p.site(e)}
	defer p.forget(3)
	if condition, element := collects(loop); element != nil {
		keeps := fixed(types.True)
		if condition != nil {
			keeps = p.term(condition)
		}
		return collecting(c, keeps, p.term(element))
	}
	goesOn, step, buildsMap := p.term(loop.LoopCondition()), p.term(loop.LoopStep()), loop.AccuInit().Kind() == ast.MapKind
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		if locals[sum] = start(f, locals); buildsMap {
			locals[sum] = types.NewMutableMap(cellib.Env().CELTypeAdapter(), map[ref.Val]ref.Val{})
		}
		if failure := c.each(f, locals, func() bool {
			locals[sum] = step(f, locals)
			return goesOn(f, locals) != types.False
		}); failure != nil {
			return failure
		}
		if built, ok := locals[sum].(traits.MutableMapper); ok && buildsMap {
			return built.ToImmutableMap()
		}
		return result(f, locals)
	}
}

// binding plans a loop over nothing, as cel.bind is. Its variable is evaluated when it is first read.
func (p *planner) binding(loop ast.ComprehensionExpr) term {
	value := p.term(loop.AccuInit())
	place := p.declare(loop.AccuVar())
	defer p.forget(1)
	p.reads[len(p.reads)-1] = func(f *runtime.Frame, locals []ref.Val) ref.Val {
		if locals[place] == nil {
			locals[place] = value(f, locals)
		}
		return locals[place]
	}
	result := p.term(loop.Result())
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		locals[place] = nil
		return result(f, locals)
	}
}

// collects returns the element that a loop adds to its list, if it is a map or a filter, and any condition on that.
func collects(loop ast.ComprehensionExpr) (condition, element ast.Expr) {
	if !isEmptyList(loop.AccuInit()) {
		return nil, nil
	}
	name, args := call(loop.LoopStep())
	if name == operators.Conditional {
		condition = args[0]
		_, args = call(args[1])
	}
	return condition, args[1].AsList().Elements()[0]
}

func collecting(c *cursor, keeps, element term) term {
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		var list cellib.Builder
		var last ref.Val
		if failure := c.each(f, locals, func() bool {
			last = keeps(f, locals)
			if kept, ok := last.(types.Bool); !ok {
				last = c.at.unfit(last)
			} else if kept {
				last = element(f, locals)
				list.Add(last)
			}
			return !failed(last)
		}); failure != nil {
			return failure
		} else if failed(last) {
			return last
		}
		return list.List()
	}
}

// A cursor gives a loop's variables their values.
type cursor struct {
	over          term
	first, second int  // their places
	paired        bool // they are an index or a key, and its value
	at            site
}

// each calls turn for each element until that returns false. It returns why the loop could not go on, or nil.
func (c *cursor) each(f *runtime.Frame, locals []ref.Val, turn func() bool) (failure ref.Val) {
	over := c.over(f, locals)
	misses := f.Deadline.Misses()
	timely := func() bool {
		// A loop may go on past a failure, and then each turn would take its share of overtime.
		if f.Deadline.Spend(turnWork) != nil || f.Deadline.Misses() > misses {
			failure = c.at.late()
		}
		return failure == nil
	}
	switch over := over.(type) {
	case *types.Err:
		return over
	case traits.Lister:
		for i := range over.Size().(types.Int) {
			if locals[c.first] = over.Get(i); c.paired {
				locals[c.first], locals[c.second] = i, locals[c.first]
			}
			if !timely() || !turn() {
				break
			}
		}
	case traits.Mapper:
		for keys := over.Iterator(); keys.HasNext() == types.True; {
			if locals[c.first] = keys.Next(); c.paired {
				locals[c.second] = over.Get(locals[c.first])
			}
			if !timely() || !turn() {
				break
			}
		}
	default:
		return c.at.fail("got %s, want a list", over.Type().TypeName())
	}
	return failure
}
