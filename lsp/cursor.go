package lsp

import (
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
)

// A cursor is a place in an open document, with its folder's compilation.
type cursor struct {
	*view
	document *document
	file     *lang.File
	offset   int
}

// cursorAt returns nil for a document that is not open.
func (s *server) cursorAt(file uri.URI, at protocol.Position) *cursor {
	d := s.documents[file]
	if d == nil {
		return nil
	}
	c := &cursor{view: s.viewOf(d), document: d}
	c.file = fileOf(c.Analysis, d)
	c.offset = offsetOf(c.file, at)
	return c
}

// A path is a node and the lists around it, outermost first.
type path []*lang.Node

// pathTo leads to the atom that offset touches, or else to the list that it is in.
func pathTo(file *lang.File, offset int) (p path) {
	for nodes := file.Forms; ; nodes = p.last().Items {
		i := slices.IndexFunc(nodes, func(n *lang.Node) bool {
			return touches(n.Span, offset) && (n.Kind != lang.List || n.Unclosed || offset < n.End)
		})
		if i < 0 {
			return p
		}
		p = append(p, nodes[i])
	}
}

// last and parent return an empty node if there is none.
func (p path) last() *lang.Node {
	if len(p) == 0 {
		return &lang.Node{Kind: lang.Bad}
	}
	return p[len(p)-1]
}

func (p path) parent() *lang.Node { return p[:max(0, len(p)-1)].last() }

func (p path) isHead() bool { return len(p.parent().Items) > 0 && p.parent().Items[0] == p.last() }

// locals returns the names that let and lambda bind at the end of p, innermost first.
func (p path) locals() (names []*lang.Node) {
	for i := len(p) - 2; i >= 0; i-- {
		switch items, head := p[i].Items, p[i].Head(); {
		case head == "let" && len(items) > 2 && p[i+1] != items[0] && p[i+1] != items[2]:
			names = append(names, items[1])
		case head == "lambda" && len(items) > 1 && p[i+1] != items[0]:
			names = append(names, items[1].Items...)
		}
	}
	return names
}

// binder returns where the local name at the end of p is bound, or nil.
func (p path) binder() *lang.Node {
	if name := p.last(); name.Kind == lang.Symbol && !name.Keyword && p.parent().Head() != "quote" {
		for _, local := range p.locals() {
			if local.Text == name.Text {
				return local
			}
		}
	}
	return nil
}

// form returns the form, step of a test or clause of a rule that the end of p is directly inside, or nil.
func (p path) form() *compiler.Form {
	for len(p) > 2 && (p[0].Head() == "do" || p[0].Head() == "replace") {
		p = p[1:]
	}
	switch {
	case len(p) == 2:
		return compiler.FormAmong(compiler.Forms(), p[0].Head())
	case len(p) == 3 && p[0].Head() == "test":
		return compiler.FormAmong(compiler.Steps(), p[1].Head())
	case len(p) == 3 && p[0].Head() == "rule":
		return compiler.FormAmong(compiler.RuleClauses(), p[1].Head())
	}
	return nil
}

// eachAtom visits the atoms of nodes in order. The path is valid only during the visit.
func eachAtom(nodes []*lang.Node, above path, visit func(path)) {
	for _, n := range nodes {
		if here := append(above, n); n.Kind == lang.List {
			eachAtom(n.Items, here, visit)
		} else {
			visit(here)
		}
	}
}

// A target is the name under the cursor, and what it names.
type target struct {
	lang.Span
	declared   lang.Span
	definition *compiler.Definition // nil for a local name
}

func (c *cursor) target() *target {
	if c == nil {
		return nil
	}
	for _, mention := range c.mentionsIn(c.file) {
		if d := c.byName[qualifiedName{mention.Space, mention.Name}]; d != nil && touches(mention.Span, c.offset) {
			return &target{mention.Span, d.Place, d}
		}
	}
	p := pathTo(c.file, c.offset)
	if binder := p.binder(); binder != nil {
		return &target{Span: p.last().Span, declared: binder.Span}
	}
	return nil
}

// uses returns every place in files that names t, its declaration included.
func (v *view) uses(t *target, files ...*lang.File) (places []lang.Span) {
	if t.definition == nil {
		eachAtom(t.File.Forms, nil, func(p path) {
			if binder := p.binder(); binder != nil && binder.Span == t.declared {
				places = append(places, p.last().Span)
			}
		})
		return places
	}
	for _, file := range files {
		for _, mention := range v.mentionsIn(file) {
			if mention.Space == t.definition.Space && mention.Name == t.definition.Name {
				places = append(places, mention.Span)
			}
		}
	}
	return places
}
