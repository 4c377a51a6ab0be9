package celgraph

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
)

// A shape identifies a computation, however its source was laid out.
type shape struct {
	text string
	args []*runtime.Node
}

func allKnown(nodes []*runtime.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *runtime.Node) bool {
		_, known := n.Constant()
		return !known
	})
}

// isConstant reports whether e reads only constants, and none of the names that are bound around it.
func (u *unit) isConstant(e ast.Expr, outer []string) bool {
	constant := true
	var visit func(ast.Expr, []string)
	visit = func(e ast.Expr, locals []string) {
		switch {
		case !constant:
		case e.Kind() == ast.IdentKind:
			if node := u.variable(e, locals); node != nil {
				_, constant = node.Constant()
			} else {
				constant = !slices.Contains(outer, e.AsIdent()) || slices.Contains(locals[len(outer):], e.AsIdent())
			}
		case e.Kind() == ast.CallKind && u.fragments[e.AsCall().FunctionName()] != nil:
			constant = false
		default:
			children(e, locals, visit)
		}
	}
	visit(e, outer)
	return constant
}

func (s shape) ids() []int {
	ids := make([]int, len(s.args))
	for i, arg := range s.args {
		ids[i] = arg.ID
	}
	return ids
}

func (u *unit) shape(e ast.Expr) shape {
	var s shape
	var text strings.Builder
	uses := func(node *runtime.Node) {
		if !slices.Contains(s.args, node) {
			s.args = append(s.args, node)
		}
	}
	var write func(ast.Expr, []string)
	write = func(e ast.Expr, locals []string) {
		switch e.Kind() {
		case ast.LiteralKind:
			text.WriteString(literal(e))
			return
		case ast.IdentKind:
			text.WriteString(e.AsIdent())
			if node := u.variable(e, locals); node != nil {
				uses(node)
			}
			return
		case ast.CallKind:
			if f := u.fragments[e.AsCall().FunctionName()]; f != nil {
				uses(f.node)
			}
		}
		text.WriteString(label(e) + "(")
		separator := ""
		children(e, locals, func(child ast.Expr, locals []string) {
			text.WriteString(separator)
			separator = ", "
			write(child, locals)
		})
		text.WriteByte(')')
	}
	write(e, u.params)
	s.text = "`" + text.String() + "`"
	return s
}

func literal(e ast.Expr) string {
	switch v := e.AsLiteral().(type) {
	case types.String:
		return strconv.Quote(string(v))
	case types.Int, types.Bool:
		return fmt.Sprint(v)
	default:
		return fmt.Sprintf("%s(%v)", v.Type().TypeName(), v.Value())
	}
}

// label says all that tells e from another expression with the same children.
func label(e ast.Expr) string {
	switch e.Kind() {
	case ast.CallKind:
		return e.AsCall().FunctionName()
	case ast.SelectKind:
		if e.AsSelect().IsTestOnly() {
			return "has." + e.AsSelect().FieldName()
		}
		return "." + e.AsSelect().FieldName()
	case ast.ComprehensionKind:
		loop := e.AsComprehension()
		return strings.Join([]string{"for", loop.IterVar(), loop.IterVar2(), loop.AccuVar()}, " ")
	case ast.ListKind:
		return fmt.Sprint("list", e.AsList().OptionalIndices())
	case ast.MapKind:
		text := "map"
		for i, entry := range e.AsMap().Entries() {
			if entry.AsMapEntry().IsOptional() {
				text += fmt.Sprint("?", i)
			}
		}
		return text
	}
	text := e.AsStruct().TypeName()
	for _, field := range e.AsStruct().Fields() {
		text += " " + field.AsStructField().Name()
	}
	return text
}

// key is the same for expressions that compute the same from the same nodes.
func (s shape) key() string { return s.text + fmt.Sprint(s.ids()) }
