package celgraph

import (
	"slices"
	"sync"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// call plans an operator, or a call of a fragment or a function.
func (p *planner) call(e ast.Expr) term {
	name, args := call(e)
	at := p.site(e)
	if fragment := p.fragments[name]; fragment != nil {
		p.varying++
		return fragment.calling(p.terms(args), at)
	}
	switch name {
	case operators.LogicalAnd, operators.LogicalOr:
		return connected(name == operators.LogicalOr, p.term(args[0]), p.term(args[1]), at)
	case operators.LogicalNot:
		return negated(p.term(args[0]), at)
	case operators.Conditional:
		return chosen(p.term(args[0]), p.term(args[1]), p.term(args[2]), at)
	case operators.NotStrictlyFalse:
		operand := p.term(args[0])
		return func(f *runtime.Frame, locals []ref.Val) ref.Val { return types.Bool(operand(f, locals) != types.False) }
	case operators.Equals:
		return p.equality(e)
	case operators.NotEquals:
		return negated(p.equality(e), at)
	case operators.Index, operators.OptIndex, operators.OptSelect:
		return entry(p.term(args[0]), p.term(args[1]), name != operators.Index, at)
	case "or", "orValue":
		return otherwise(p.term(args[0]), p.term(args[1]), name == "orValue", at)
	}
	table, problem := p.prepare(e, p.scope)
	if problem != nil {
		p.problems = append(p.problems, problem)
	}
	if table.Call != nil {
		return timed(table.Call, cellib.Reading, p.terms(args[:len(args)-1]), at)
	} else if function := p.exactFunction(e); function != nil {
		return timed(function.Call, cellib.Reading, p.terms(args), at)
	}
	function := cellib.Quicken(name, p.overload(e).call)
	if estimate := cellib.Dear(name); estimate != nil {
		return timed(function, estimate, p.terms(args), at)
	} else if slices.ContainsFunc(p.tree.GetOverloadIDs(e.ID()), func(id string) bool { return cellib.Functions()[id] != nil }) {
		return timed(function, cellib.Reading, p.terms(args), at)
	}
	return applying(function, p.metered(e), at)
}

// connected is || (decisive is true) or && (false): a decisive side wins even if the other fails.
func connected(decisive types.Bool, left, right term, at site) term {
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		l := left(f, locals)
		b, isBool := l.(types.Bool)
		if isBool && b == decisive {
			return l
		}
		r := right(f, locals)
		if b, ok := r.(types.Bool); ok && (isBool || b == decisive) {
			return r
		} else if isBool {
			return at.unfit(r)
		}
		return at.unfit(l)
	}
}

func negated(operand term, at site) term {
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		v := operand(f, locals)
		if b, ok := v.(types.Bool); ok {
			return !b
		}
		return at.unfit(v)
	}
}

func chosen(condition, then, otherwise term, at site) term {
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		v := condition(f, locals)
		if b, ok := v.(types.Bool); !ok {
			return at.unfit(v)
		} else if b {
			return then(f, locals)
		}
		return otherwise(f, locals)
	}
}

// otherwise is an optional's or, or with unwrap its orValue.
func otherwise(optional, fallback term, unwrap bool, at site) term {
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		v := optional(f, locals)
		switch held, ok := v.(*types.Optional); {
		case !ok:
			return at.unfit(v)
		case !held.HasValue():
			return fallback(f, locals)
		case unwrap:
			return held.GetValue()
		}
		return v
	}
}

func (p *planner) equality(e ast.Expr) term {
	_, args := call(e)
	word, isWord := args[1].AsLiteral().(types.String)
	if field := p.field(args[0]); isWord && field != nil && field.Text != nil { // the commonest test of all, unboxed
		object := p.term(args[0].AsSelect().Operand())
		return func(f *runtime.Frame, locals []ref.Val) ref.Val {
			v := object(f, locals)
			if failed(v) {
				return v
			}
			return types.Bool(field.Text(v.Value()) == string(word))
		}
	}
	return applying(func(pair ...ref.Val) ref.Val { return types.Equal(pair[0], pair[1]) }, p.metered(e), p.site(e))
}

// applying calls a function that takes no longer than a pass over its arguments.
func applying(function func(...ref.Val) ref.Val, args []term, at site) term {
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		values, mark := f.Push(len(args))
		v := evaluate(f, locals, args, values)
		if v == nil {
			v = at.placed(function(values...))
		}
		f.Pop(mark)
		return v
	}
}

// timed calls a function that may be slow, within the deadline.
func timed(function func(...ref.Val) ref.Val, estimate cellib.Estimator, args []term, at site) term {
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		values, mark := f.Push(len(args))
		defer f.Pop(mark)
		if failure := evaluate(f, locals, args, values); failure != nil {
			return failure
		}
		v, err := cellib.Call(f.Deadline, estimate, function, values)
		if err != nil {
			return at.late()
		}
		return at.placed(v)
	}
}

func (f *Fragment) calling(args []term, at site) term {
	return func(frame *runtime.Frame, locals []ref.Val) ref.Val {
		if frame.Deadline.Spend(turnWork) != nil {
			return at.late()
		}
		own, mark := frame.Push(f.program.locals)
		v := evaluate(frame, locals, args, own)
		if v == nil {
			v = f.program.body(frame, own)
		}
		frame.Pop(mark)
		return v
	}
}

// Call evaluates the fragment's body.
func (f *Fragment) Call(caller *runtime.Frame, args []ref.Val) ref.Val {
	return f.program.run(caller, args...)
}

// An overload is what cel-go has for a function.
type overload struct {
	functions.Overload
	name string
}

// implementations holds each overload by its id, and each function by its name, under which it picks among its overloads.
var implementations = sync.OnceValue(func() map[string]*overload {
	all := map[string]*overload{}
	for name, declared := range cellib.Env().Functions() {
		bindings, _ := declared.Bindings() // the environment was built from them
		all[name] = &overload{name: name}
		for _, o := range bindings {
			all[o.Operator] = &overload{*o, name}
		}
	}
	return all
})

func (u *unit) overload(e ast.Expr) *overload {
	if ids := u.tree.GetOverloadIDs(e.ID()); len(ids) == 1 && implementations()[ids[0]] != nil {
		return implementations()[ids[0]]
	}
	return implementations()[e.AsCall().FunctionName()]
}

func (o *overload) call(args ...ref.Val) ref.Val {
	switch {
	case o.OperandTrait != 0 && !args[0].Type().HasTrait(o.OperandTrait):
	case len(args) == 1 && o.Unary != nil:
		return o.Unary(args[0])
	case len(args) == 2 && o.Binary != nil:
		return o.Binary(args[0], args[1])
	case o.Function != nil:
		return o.Function(args...)
	}
	return types.NewErr("no such overload: %s", o.name)
}
