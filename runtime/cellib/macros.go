package cellib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
)

// macros are spellings that the parser rewrites, so that the compiler has no more to look through than before.
func macros() []cel.Macro {
	const anyDoc = "Whether the list has an element; given a table, one that matches it."
	const noneDoc = "Whether the list has no element; given a table, none that matches it."
	all := []cel.Macro{
		sizeTest("any", "", operators.Greater, anyDoc),
		sizeTest("any", "matching", operators.Greater, anyDoc),
		sizeTest("none", "", operators.Equals, noneDoc),
		sizeTest("none", "matching", operators.Equals, noneDoc),
		sizeTest("only", "except", operators.Equals, "Whether every element of the list matches a table."),
	}
	for _, f := range Functions() {
		if f.Named != nil {
			all = append(all, cel.ReceiverMacro(f.Name, 1, f.byName, cel.MacroDocs(f.Doc)))
		}
	}
	return all
}

// sizeTest compares with 0 the size of a list, or of what a filter with a table leaves of it.
func sizeTest(name, filter, operator, doc string) cel.Macro {
	return cel.ReceiverMacro(name, min(len(filter), 1), func(f cel.MacroExprFactory, list ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
		if filter != "" {
			list = f.NewMemberCall(filter, list, args...)
		}
		return f.NewCall(operator, f.NewCall(overloads.Size, list), f.NewLiteral(types.Int(0))), nil
	}, cel.MacroDocs(doc))
}

// byName rewrites x.f({a: 1, b: 2}) as x.f(1, 2).
func (f *Function) byName(factory cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
	usage := fmt.Sprintf("%s takes {%s: …}, each once", f.Name, strings.Join(f.Named, ": …, "))
	ordered := make([]ast.Expr, len(f.Named))
	for _, entry := range args[0].AsMap().Entries() {
		key := entry.AsMapEntry().Key()
		i := slices.Index(f.Named, key.AsIdent())
		if i < 0 || ordered[i] != nil {
			return nil, factory.NewError(key.ID(), usage)
		}
		ordered[i] = entry.AsMapEntry().Value()
	}
	if slices.Contains(ordered, nil) {
		return nil, factory.NewError(args[0].ID(), usage)
	}
	return factory.NewMemberCall(f.Name, target, ordered...), nil
}
