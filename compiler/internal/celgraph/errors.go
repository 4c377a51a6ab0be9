package celgraph

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// An origin maps places in a CEL expression to the file that holds it.
type origin struct {
	source *lang.Node
	syntax *syntax
}

// at returns the character that starts the given number of characters into the expression.
func (o origin) at(characters int32) lang.Span {
	text, offset := o.source.Text, 0
	for ; characters > 0 && offset < len(text); characters-- {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	_, size := utf8.DecodeRuneInString(text[offset:])
	start := o.source.Start + len("`") + offset
	return lang.Span{File: o.source.File, Start: start, End: start + size}
}

// place returns where the subexpression with this id is: for an operator, the operator itself.
func (o origin) place(id int64) lang.Span {
	if where, ok := o.syntax.tree.SourceInfo().GetOffsetRange(id); ok {
		return o.at(where.Start)
	}
	return o.source.Span
}

// spanOf returns the text that spells name at a mention: for a table's entry, just its key.
func (o origin) spanOf(m mention, name string) lang.Span {
	if _, key, ok := SplitEntry(name); ok {
		name = key
	}
	return o.around(o.place(m.id), name, m.called)
}

// around returns the nearest occurrence of word that starts at or after span, or else ends before it.
func (o origin) around(span lang.Span, word string, before bool) lang.Span {
	text := span.File.Text
	if i := strings.LastIndex(text[o.source.Start:span.Start], word); before && i >= 0 {
		span.Start = o.source.Start + i
	} else if i := strings.Index(text[span.Start:o.source.End], word); i >= 0 {
		span.Start += i
	} else {
		return span
	}
	span.End = span.Start + len(word)
	return span
}

func (o origin) syntaxError(problem *common.Error) *lang.Diagnostic {
	offset, _ := o.syntax.source.LocationOffset(problem.Location)
	at := o.at(max(offset, 0))
	if quote := at.Source(); strings.ContainsAny(quote, "‘’“”") {
		d := lang.Errorf(at, "curly-quote", "curly quote %s in CEL: use a straight one", quote)
		d.Fix = "'"
		return d
	}
	message, _, _ := strings.Cut(strings.TrimPrefix(problem.Message, "Syntax error: "), " expecting {")
	return lang.Errorf(at, "cel-syntax", "CEL syntax: %s", strings.ReplaceAll(message, "'<EOF>'", "at the end"))
}

func (u *unit) typeErrors(problems []*common.Error, tree *ast.AST) lang.Diagnostics {
	var found lang.Diagnostics
	for _, problem := range problems {
		found = append(found, u.typeError(problem, tree))
	}
	return found
}

func (u *unit) typeError(problem *common.Error, tree *ast.AST) *lang.Diagnostic {
	for _, m := range u.syntax.mentions {
		if m.id == problem.ExprID && strings.HasPrefix(problem.Message, "undeclared reference") {
			return u.unknown(m)
		}
	}
	at := u.place(problem.ExprID)
	for _, e := range ast.MatchDescendants(ast.NavigateAST(tree), func(e ast.NavigableExpr) bool { return e.ID() == problem.ExprID }) {
		if e.Kind() == ast.SelectKind {
			if object := cellib.ObjectOf(tree.GetType(e.AsSelect().Operand().ID())); object != nil {
				name := e.AsSelect().FieldName()
				var fields []string
				for _, f := range object.Fields {
					fields = append(fields, f.Name)
				}
				return lang.Errorf(u.around(at, name, false), "unknown-field", "a %s has no field %q", object.Type, name).Suggest(name, fields)
			}
		}
		if name, _ := call(e); name != "" && strings.HasPrefix(problem.Message, "undeclared reference") {
			return lang.Errorf(u.around(at, name, true), "unknown-name", "unknown function %q", name).Suggest(name, functionNames())
		}
	}
	return lang.Errorf(at, "cel-type", "%s", strings.TrimPrefix(problem.Message, "found "))
}

func (u *unit) unknown(m mention) *lang.Diagnostic {
	name, names := m.name, u.names.Names(m.name+"."+m.field)
	if table, key, ok := SplitEntry(name); ok {
		var keys []string
		for _, candidate := range names {
			if t, k, _ := SplitEntry(candidate); t == table {
				keys = append(keys, k)
			}
		}
		kind := strings.TrimSuffix(table, "s")
		return lang.Errorf(u.spanOf(m, name), "unknown-"+kind, "unknown %s %q", kind, key).Suggest(key, keys)
	}
	if slices.Contains(Tables, name) {
		return lang.Errorf(u.spanOf(m, name), "cel-type", "%s takes a name in quotes, as in %s", name, Entry(name, "name"))
	}
	if m.called {
		return lang.Errorf(u.spanOf(m, name), "unknown-name", "unknown function %q", name).Suggest(name, append(names, functionNames()...))
	}
	if m.field != "" {
		if name += "." + m.field; slices.Contains(names, name) {
			return lang.Errorf(u.spanOf(m, name), "cel-type", "%s is always there: test its value, not its presence", name)
		}
	}
	return lang.Errorf(u.spanOf(m, name), "unknown-name", "unknown name %q", name).Suggest(name, names)
}

func functionNames() []string { return slices.Collect(maps.Keys(cellib.Env().Functions())) }
