package celgraph

import (
	"fmt"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// direct lowers a call of one of cellib's functions, or the joining of two lists, to a node whose
// arguments are nodes. They are then shared, and no CEL program stands between them. It returns
// nil for any other expression, and where only cel-go can check the arguments' types.
func (u *unit) direct(e ast.Expr) (*runtime.Node, error) {
	name, args := call(e)
	if name == operators.Add && u.isList(args[0]) && u.isList(args[1]) {
		nodes, err := u.lowerAll(args)
		if err != nil {
			return nil, err
		}
		return u.graph.Add("join", u.tree.GetType(e.ID()), joined(nodes[0], nodes[1], u.site(e)), nodes...), nil
	}
	function := u.exactFunction(e)
	if function == nil {
		return nil, nil
	}
	prepared, problem := u.prepare(e, nil)
	if problem != nil {
		return nil, problem
	}
	nodes, err := u.lowerAll(args)
	if err != nil {
		return nil, err
	}
	apply, taken := function.Call, nodes
	if prepared.Call != nil {
		apply, taken = prepared.Call, nodes[:len(nodes)-1]
	}
	reads := make([]term, len(taken))
	for i, arg := range taken {
		reads[i] = reading(arg)
	}
	applied, skippable := &program{body: timed(apply, cellib.Reading, reads, u.site(e)), source: u.source.Span}, u.elementwise(e, nil)
	return u.graph.Add(fmt.Sprint(name, function.Params), u.tree.GetType(e.ID()), func(f *runtime.Frame) runtime.Value {
		if skippable && f.Eval(taken[0]).Ref == cellib.Empty {
			return runtime.Value{Ref: cellib.Empty}
		}
		return runtime.FromCEL(applied.run(f))
	}, nodes...), nil
}

// exactFunction returns the function of cellib that e calls, unless only cel-go can check its arguments' types.
func (u *unit) exactFunction(e ast.Expr) *cellib.Function {
	function := u.libraryFunction(e)
	_, args := call(e)
	for i := 0; function != nil && i < len(args); i++ {
		if want := function.Params[i]; want != types.DynType && !want.IsExactType(u.tree.GetType(args[i].ID())) {
			return nil
		}
	}
	return function
}

func joined(left, right *runtime.Node, at site) runtime.Run {
	return func(f *runtime.Frame) runtime.Value {
		l := f.Eval(left)
		if l.Failed() {
			return l
		}
		r := f.Eval(right)
		if r.Failed() {
			return r
		}
		if l.Ref != cellib.Empty && r.Ref != cellib.Empty && f.Deadline.Spend(cellib.Weight(l.Ref)+cellib.Weight(r.Ref)) != nil {
			return runtime.Value{Ref: at.late()}
		}
		return runtime.Value{Ref: cellib.Join(l.Ref.(traits.Lister), r.Ref.(traits.Lister))}
	}
}

// hoistRange makes the computed list that e loops over a node of its own, which the index can look into.
func (u *unit) hoistRange(e ast.Expr) error {
	if e.Kind() != ast.ComprehensionKind {
		return nil
	}
	list := e.AsComprehension().IterRange()
	if u.tree.GetType(list.ID()).Kind() != types.ListKind || u.path(list, nil) != nil || u.isConstant(list, nil) {
		return nil
	}
	node, err := u.lower(list)
	if err == nil {
		u.hoisted[list.ID()] = node
	}
	return err
}
