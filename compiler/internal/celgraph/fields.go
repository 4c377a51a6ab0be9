package celgraph

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
)

// A Field is a place in untyped JSON that an expression reads, with what its use suggests it holds.
type Field struct {
	Root *runtime.Node
	Keys []string

	Texts   []string  // it is a string, and is compared with these
	Numbers []float64 // what it is compared with, if it is none of the others
	Bool    bool
	List    bool
}

// Fields returns the JSON that a node's own CEL reads.
func (c *Compiler) Fields(node *runtime.Node) []Field {
	source, ok := c.sources[node]
	if !ok {
		return nil
	}
	var fields []Field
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

func usage(p *path, e, parent ast.Expr) Field {
	field := Field{Root: p.root}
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
