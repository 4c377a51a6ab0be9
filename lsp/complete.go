package lsp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

func (s *server) Completion(_ context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	items := protocol.CompletionItemSlice{}
	c := s.cursorAt(params.TextDocument.URI, params.Position)
	if c == nil || c.document.role == shippedCopy {
		return items, nil
	}
	p := newProbe(c.file, c.offset)
	if p == nil {
		return items, nil
	}
	word, offered := rangeOf(p.word), map[string]bool{"": true}
	for _, e := range s.completions(c, p) {
		if offered[e.label] || strings.Contains(e.label, hole) {
			continue
		}
		offered[e.label] = true
		item := protocol.CompletionItem{Label: e.label, Kind: e.kind, TextEdit: &protocol.TextEdit{Range: word, NewText: e.label}}
		if detail, _, _ := strings.Cut(e.signature, "\n"); detail != "" {
			item.Detail.Set(detail)
		}
		if e.doc != "" {
			item.Documentation = markdown(e.doc)
		}
		items = append(items, item)
	}
	return items, nil
}

func (s *server) completions(c *cursor, p *probe) (entries []entry) {
	if p.path.binder() == p.path.last() {
		return nil
	}
	names, what, needsColon := s.choices(c, p)
	if p.path.last().Kind == lang.CEL && (what == "name" || names == nil) {
		return c.celCompletions(p, names)
	}
	switch {
	case what == "name", names == nil && c.document.role == script, what == "form" && c.document.role == script:
		return c.expressionCompletions(p, names)
	case names == nil && p.path[0].Head() == "define" && p.path.last().Kind == lang.Symbol && !p.path.last().Keyword:
		// Where a define takes its name, the likely one is a dial to set.
		if p.path[0].Items[1] == p.path.last() {
			names, what = policy.Names(c.Policy.Dials), "dial"
		} else {
			return c.expressionCompletions(p, nil)
		}
	}
	for _, name := range names {
		e := cmp.Or(c.choiceEntry(p, what, name), entry{label: name, kind: protocol.CompletionItemKindEnumMember})
		if needsColon {
			e.label = ":" + e.label
		}
		entries = append(entries, e)
	}
	if what == "field" {
		entries = append(entries, methodsBeside(names)...)
	}
	return entries
}

// methodsBeside returns the methods of the object that has exactly these fields.
func methodsBeside(fields []string) (methods []entry) {
	for _, f := range cellib.Functions() {
		if !f.Method {
			continue
		}
		object := cellib.ObjectOf(f.Params[0])
		if object != nil && len(object.Fields) == len(fields) && !slices.ContainsFunc(fields, func(name string) bool { return object.Field(name) == nil }) {
			methods = append(methods, celFunctions()["."+f.Name])
		}
	}
	return methods
}

// choiceEntry describes a name, given what the compiler expected in its place.
func (c *cursor) choiceEntry(p *probe, what, name string) entry {
	switch what {
	case "form":
		if form := cmp.Or(compiler.FormAmong(compiler.Forms(), name), compiler.FormAmong(compiler.Steps(), name)); form != nil {
			return formEntry(form)
		}
	case "option":
		if form := p.path.form(); form != nil {
			return optionEntry(form, name)
		}
	case "field":
		return fieldEntry(name)
	case "list":
		what = compiler.ValueSpace
	}
	if form := compiler.FormAmong(compiler.Forms(), what); form != nil {
		what = form.Space
	}
	if d := c.byName[qualifiedName{what, name}]; d != nil {
		return c.definitionEntry(d)
	}
	return entry{}
}

func (c *cursor) expressionCompletions(p *probe, names []string) (entries []entry) {
	for _, local := range p.path.locals() {
		entries = append(entries, entry{label: local.Text, kind: protocol.CompletionItemKindVariable})
	}
	for _, d := range c.Definitions {
		if d.Space == compiler.ValueSpace && d.Node.Head() != "fragment" {
			entries = append(entries, c.definitionEntry(d))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(libraryWords())) {
		entries = append(entries, libraryWords()[name])
	}
	if p.path[0].Head() == "feature" {
		names = append(names, "cases", "else")
	}
	for _, name := range names {
		if c.byName[qualifiedName{compiler.ValueSpace, name}] == nil {
			entries = append(entries, entry{label: name, kind: protocol.CompletionItemKindKeyword})
		}
	}
	return entries
}

// celCompletions offers the variables among names that continue what is typed, or else methods.
func (c *cursor) celCompletions(p *probe, names []string) (entries []entry) {
	typed := p.file.Text[p.path.last().Start+1 : p.offset]
	if strings.ContainsAny(celClosers(typed), `'"`) {
		return nil
	}
	before := qualifier(typed, len(typed))
	values := map[string]*compiler.Definition{}
	for _, d := range c.Definitions {
		if d.Space == compiler.ValueSpace {
			values[compiler.CELName(d.Name)] = d
		}
	}
	if before == "" {
		names = slices.Concat(celLocals(typed), fragmentParameters(p.path[0]), p.path.ranged(), names)
	}
	for _, name := range slices.Concat(names, slices.Sorted(maps.Keys(celFunctions()))) {
		if label, ok := strings.CutPrefix(name, before); ok && name[0] != '.' {
			e := cmp.Or(inputEntry(name), celFunctions()[name], entry{kind: protocol.CompletionItemKindVariable})
			if d := values[name]; d != nil {
				e = c.definitionEntry(d)
			}
			e.label = label
			entries = append(entries, e)
		}
	}
	if len(entries) == 0 {
		for _, name := range slices.Sorted(maps.Keys(celFunctions())) {
			if name[0] == '.' {
				entries = append(entries, celFunctions()[name])
			}
		}
	}
	return entries
}

func fragmentParameters(form *lang.Node) (names []string) {
	if form.Head() == "fragment" && len(form.Items) > 2 {
		for _, parameter := range form.Items[2].Items {
			names = append(names, compiler.CELName(parameter.Head()))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// ranged returns the names that a rule's :each gives to the CEL at the end of p.
func (p path) ranged() []string {
	items := p.parent().Items
	each := slices.IndexFunc(items, func(n *lang.Node) bool { return n.Keyword && n.Text == "each" })
	at := slices.Index(items, p.last())
	switch {
	case each < 0 || each+1 >= len(items) || at < 1 || items[at-1].Text == "in":
		return nil
	case items[at-1].Text == "reason":
		return []string{compiler.CELName(items[each+1].Text), compiler.FoundName}
	}
	return []string{compiler.CELName(items[each+1].Text)}
}
