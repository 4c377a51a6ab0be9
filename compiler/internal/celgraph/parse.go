package celgraph

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/stdlib"
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// Tables are the names that CEL indexes like maps. Each entry is really a variable of its own,
// named as [Entry] spells it, so that it has its own type, is lazy, and must exist.
var Tables = []string{"features", "dials", "counters", "memories", "lists", "judges"}

// Entry returns the variable that stands for table['key'].
func Entry(table, key string) string { return table + "['" + key + "']" }

// SplitEntry undoes [Entry].
func SplitEntry(name string) (table, key string, ok bool) {
	table, key, ok = strings.Cut(name, "['")
	return table, strings.TrimSuffix(key, "']"), ok
}

// syntax is a parsed expression, which compilations share and none may change.
type syntax struct {
	source   common.Source
	tree     *ast.AST
	errors   []*common.Error
	mentions []mention
	library  []mention // its calls of the library's global functions
	hidden   []string  // the names of those for which the policy has fragments of its own
}

// ownMark ends the name under which a fragment is called that hides one of the library's functions.
// No text can spell it, and no method has it.
const ownMark = "′"

// A mention is a name that an expression does not bind itself.
type mention struct {
	id     int64
	name   string
	field  string // the field selected from it, which may be part of a dotted name
	called bool
}

func parse(text string, hidden []string) *syntax {
	s := &syntax{source: common.NewTextSource(text), hidden: hidden}
	parsed, issues := cellib.Env().ParseSource(s.source)
	if s.errors = issues.Errors(); len(s.errors) > 0 {
		return s
	}
	s.tree = parsed.NativeRep()
	if doublings(s.tree.Expr()) > maxDoublings {
		s.errors = []*common.Error{{Location: common.NewLocation(1, 0), Message: fmt.Sprintf("more than %d maps have a computed key; move some to a define", maxDoublings)}}
		return s
	}
	s.gather(s.tree.Expr(), nil)
	return s
}

// A map such as {x: x} has a type twice the size of x's. The type checker cannot be interrupted,
// and a short chain of them would keep it busy for hours.
const maxDoublings = 8

func doublings(e ast.Expr) (count int) {
	if e.Kind() == ast.MapKind && slices.ContainsFunc(e.AsMap().Entries(), func(entry ast.EntryExpr) bool {
		return entry.AsMapEntry().Key().Kind() != ast.LiteralKind
	}) {
		count++
	}
	children(e, nil, func(part ast.Expr, _ []string) { count += doublings(part) })
	return count
}

func (s *syntax) gather(e ast.Expr, locals []string) {
	free := func(e ast.Expr) bool { return e.Kind() == ast.IdentKind && !slices.Contains(locals, e.AsIdent()) }
	if table, key, at := entryOf(e); table != nil && free(table) && slices.Contains(Tables, table.AsIdent()) {
		if where, ok := s.tree.SourceInfo().GetOffsetRange(at); ok {
			s.tree.SourceInfo().SetOffsetRange(e.ID(), where)
		}
		e.SetKindCase(ast.NewExprFactory().NewIdent(e.ID(), Entry(table.AsIdent(), key)))
	}
	switch {
	case free(e):
		s.mentions = append(s.mentions, mention{id: e.ID(), name: e.AsIdent()})
		return
	case e.Kind() == ast.SelectKind && free(e.AsSelect().Operand()):
		root := e.AsSelect().Operand()
		s.mentions = append(s.mentions, mention{id: root.ID(), name: root.AsIdent(), field: e.AsSelect().FieldName()})
		return
	case e.Kind() == ast.CallKind && !e.AsCall().IsMemberFunction():
		s.gatherCall(e)
	}
	children(e, locals, s.gather)
	s.widen(e)
}

func (s *syntax) gatherCall(e ast.Expr) {
	name, args := call(e)
	if slices.Contains(s.hidden, name) {
		name += ownMark
		e.SetKindCase(ast.NewExprFactory().NewCall(e.ID(), name, args...))
	}
	if m := (mention{id: e.ID(), name: name, called: true}); !cellib.Env().HasFunction(name) {
		s.mentions = append(s.mentions, m)
	} else if !Reserved(name) {
		s.library = append(s.library, m)
	}
}

// Reserved reports whether a function belongs to the language itself, so that no fragment can have its name.
func Reserved(function string) bool { return reserved()[function] }

var reserved = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, f := range stdlib.Functions() {
		names[f.Name()] = true
	}
	for _, macro := range cellib.Env().Macros() {
		if !macro.IsReceiverStyle() {
			names[macro.Function()] = true
		}
	}
	return names
})

// entryOf takes x['key'] or x.key apart, and says which expression's place is nearest the key.
func entryOf(e ast.Expr) (table ast.Expr, key string, at int64) {
	if e.Kind() == ast.SelectKind && !e.AsSelect().IsTestOnly() {
		return e.AsSelect().Operand(), e.AsSelect().FieldName(), e.ID()
	}
	if name, args := call(e); name == operators.Index {
		if key, ok := args[1].AsLiteral().(types.String); ok {
			return args[0], string(key), args[1].ID()
		}
	}
	return nil, "", 0
}

// widen makes a whole number or a counter beside a dial a double, as the dial is.
// CEL would refuse dials['patience'] * 2, which nobody expects.
func (s *syntax) widen(e ast.Expr) {
	name, args := call(e)
	if name != operators.Equals && name != operators.NotEquals && !isArithmetic(name) {
		return
	}
	factory := ast.NewExprFactory()
	for i, arg := range args {
		if !dialled(args[1-i]) {
			continue
		}
		if n, ok := arg.AsLiteral().(types.Int); ok {
			arg.SetKindCase(factory.NewLiteral(arg.ID(), types.Double(n)))
		} else if strings.HasPrefix(arg.AsIdent(), "counters[") {
			args[i] = factory.NewCall(ast.MaxID(s.tree)+1, "double", arg)
		}
	}
}

func isArithmetic(function string) bool {
	return slices.Contains([]string{operators.Add, operators.Subtract, operators.Multiply, operators.Divide}, function)
}

// dialled reports whether e is a dial, or arithmetic on one.
func dialled(e ast.Expr) bool {
	name, args := call(e)
	return strings.HasPrefix(e.AsIdent(), "dials[") || isArithmetic(name) && slices.ContainsFunc(args, dialled)
}

// call returns the function and arguments of a call, its receiver first; otherwise "".
func call(e ast.Expr) (string, []ast.Expr) {
	if e.Kind() != ast.CallKind {
		return "", nil
	}
	c := e.AsCall()
	if c.IsMemberFunction() {
		return c.FunctionName(), append([]ast.Expr{c.Target()}, c.Args()...)
	}
	return c.FunctionName(), c.Args()
}

// children visits the direct subexpressions of e, each with the variables that are bound in it.
func children(e ast.Expr, locals []string, visit func(ast.Expr, []string)) {
	var parts []ast.Expr
	switch e.Kind() {
	case ast.CallKind:
		_, parts = call(e)
	case ast.SelectKind:
		parts = []ast.Expr{e.AsSelect().Operand()}
	case ast.ListKind:
		parts = e.AsList().Elements()
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			parts = append(parts, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			parts = append(parts, field.AsStructField().Value())
		}
	case ast.ComprehensionKind:
		loop := e.AsComprehension()
		visit(loop.IterRange(), locals)
		visit(loop.AccuInit(), locals)
		visit(loop.Result(), slices.Concat(locals, []string{loop.AccuVar()}))
		locals = slices.Concat(locals, []string{loop.AccuVar(), loop.IterVar(), loop.IterVar2()})
		parts = []ast.Expr{loop.LoopCondition(), loop.LoopStep()}
	}
	for _, part := range parts {
		visit(part, locals)
	}
}
