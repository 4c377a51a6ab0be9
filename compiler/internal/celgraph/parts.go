package celgraph

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// shared plans a part of an expression as a node, if it reads no local and would otherwise run more than once an event:
// a condition in a loop, or a value that is computed elsewhere too. It returns nil for any other.
func (p *planner) shared(e ast.Expr) term {
	repeatable := e != p.root && (e.Kind() == ast.CallKind || e.Kind() == ast.SelectKind)
	if p.isBool(e) {
		repeatable = len(p.scope) > 0
	}
	if !repeatable || p.graph.Naive || mentions(e, p.scope) || p.isConstant(e, nil) {
		return nil
	}
	var node *runtime.Node
	loans := p.borrowing(func() {
		if p.isBool(e) {
			node, _ = p.lower(e) // planning it in place reports the problem
		} else {
			node = p.part(e)
		}
	})
	if node == nil {
		return nil
	} else if _, known := node.Constant(); known || len(loans) == 0 {
		return p.read(node)
	}
	p.varying++
	return func(f *runtime.Frame, _ []ref.Val) ref.Val {
		v := f.Eval(node)
		if v.Failed() {
			return loans.Claim(v).Ref
		}
		return v.CEL()
	}
}

// part returns the node for a value, from the second time that it is met.
// Unlike a leaf it checks and recovers nothing, so it behaves just as it would in place.
func (u *unit) part(e ast.Expr) *runtime.Node {
	shape := u.shape(e)
	if key := shape.key(); !u.met[key] {
		u.met[key] = true
		return nil
	}
	op, typ := "part "+shape.text, u.tree.GetType(e.ID())
	node := u.graph.Find(op, shape.args...)
	if node == nil {
		program, err := u.plan(e)
		if err != nil {
			return nil
		}
		node = u.graph.Add(op, typ, func(f *runtime.Frame) runtime.Value {
			locals, mark := f.Push(program.locals)
			v := program.body(f, locals)
			f.Pop(mark)
			return runtime.FromCEL(v)
		}, shape.args...)
	}
	if (typ.Kind() == types.StringKind || typ.Kind() == types.IntKind) && !node.Outside && u.isBrief(e) && u.path(e, nil) == nil {
		u.indexed[e.ID()] = node
	}
	u.use(node, e)
	return node
}

// isBrief reports whether e only passes over what it reads. The index may compute such a value ahead of need.
func (u *unit) isBrief(e ast.Expr) bool {
	name, _ := call(e)
	brief := e.Kind() != ast.ComprehensionKind && u.fragments[name] == nil && cellib.Dear(name) == nil
	children(e, nil, func(child ast.Expr, _ []string) { brief = brief && u.isBrief(child) })
	return brief
}

// mentions reports whether e has one of some names in it, even one that it binds again.
func mentions(e ast.Expr, names []string) (found bool) {
	children(e, nil, func(child ast.Expr, _ []string) { found = found || mentions(child, names) })
	return found || e.Kind() == ast.IdentKind && slices.Contains(names, e.AsIdent())
}
