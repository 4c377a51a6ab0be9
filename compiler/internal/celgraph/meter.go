package celgraph

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// CEL keeps to the event's deadline in three ways. Each turn of a loop reports its work, so does each large
// argument of a function, and a function that can be slow in a single call runs through [cellib.Call].

// turnWork is the work of one turn of a loop, or one call of a fragment, apart from the functions in it.
const turnWork runtime.Work = 200

// metered plans the arguments of a call, so that those which tell what it costs report their weight.
func (p *planner) metered(e ast.Expr) []term {
	name, args := call(e)
	terms, varies := make([]term, len(args)), make([]bool, len(args))
	for i, arg := range args {
		before := p.varying
		terms[i] = p.term(arg)
		varies[i] = p.varying > before
	}
	kind := func(e ast.Expr) types.Kind { return p.tree.GetType(e.ID()).Kind() }
	switch name {
	case overloads.StartsWith, overloads.EndsWith, overloads.TypeConvertString, overloads.TypeConvertDyn, overloads.TypeConvertType,
		"optional.of", "value", "hasValue", "first", "last":
		return terms
	case overloads.Size:
		if kind(args[0]) != types.StringKind {
			return terms
		}
	case operators.Equals, operators.NotEquals:
		if slices.Contains(varies, false) {
			return terms
		}
	case operators.In:
		if kind(args[1]) == types.MapKind {
			return terms
		}
	}
	for i, arg := range args {
		switch kind(arg) {
		case types.BoolKind, types.IntKind, types.UintKind, types.DoubleKind:
		default:
			weight := cellib.Weight
			if name == operators.In {
				weight = cellib.SearchWork
			}
			copied := name == operators.Add && arg.Kind() != ast.LiteralKind
			if (varies[i] || copied) && arg.AsIdent() != accumulator { // a loop adds to that in place
				terms[i] = weighed(terms[i], weight, p.site(e))
			}
		}
	}
	return terms
}

const accumulator = "@result"

func weighed(t term, weight func(ref.Val) runtime.Work, at site) term {
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		v := t(f, locals)
		if work := weight(v); work >= turnWork && f.Deadline.Spend(work) != nil { // less is covered by its turn
			return at.late()
		}
		return v
	}
}
