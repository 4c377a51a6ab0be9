package celgraph

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Fields returns the JSON that a node's own CEL reads.
func (c *Compiler) Fields(node *runtime.Node) []policy.Field {
	source, ok := c.sources[node]
	if !ok {
		return nil
	}
	var fields []policy.Field
	var visit func(e, parent ast.Expr, locals []string)
	visit = func(e, parent ast.Expr, locals []string) {
		var bound bindings
		for _, name := range locals {
			bound = bound.with(name, nil)
		}
		if p := source.path(e, bound); p != nil && source.tree.GetType(e.ID()).Kind() == types.DynKind {
			fields = append(fields, usage(p, e, parent))
			return
		}
		children(e, locals, func(child ast.Expr, locals []string) { visit(child, e, locals) })
	}
	visit(source.expression, source.expression, source.params)
	return fields
}

type source struct {
	*unit
	expression ast.Expr
}

func usage(p *path, e, parent ast.Expr) policy.Field {
	field := policy.Field{Root: p.root}
	for _, h := range p.hops {
		field.Keys = append(field.Keys, *h.key)
	}
	name, args := call(parent)
	field.List = parent.Kind() == ast.ComprehensionKind || name == overloads.Size || name == operators.In && args[1] == e
	field.Bool = slices.Contains([]string{operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot}, name) ||
		name == operators.Conditional && args[0] == e
	for _, arg := range args {
		for _, item := range append([]ast.Expr{arg}, arg.AsList().Elements()...) {
			switch v := item.AsLiteral().(type) {
			case types.String:
				field.Texts = append(field.Texts, string(v))
			case types.Bool:
				field.Bool = true
			case types.Int, types.Double:
				field.Numbers = append(field.Numbers, runtime.FromCEL(v).Num)
			}
		}
	}
	return field
}

// Describe names a node for a person: by where its CEL is, or else by its operation.
func (c *Compiler) Describe(node *runtime.Node) string {
	if source, ok := c.sources[node]; ok {
		return "the expression at " + source.place(source.expression.ID()).String()
	}
	return node.Op
}
