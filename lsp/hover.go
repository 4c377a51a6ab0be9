package lsp

import (
	"cmp"
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/bdsl-lang/bdsl/lang"
)

func (s *server) Hover(_ context.Context, p *protocol.HoverParams) (*protocol.Hover, error) {
	c := s.cursorAt(p.TextDocument.URI, p.Position)
	if c == nil {
		return nil, nil
	}
	e, at := c.describe()
	if e.label == "" {
		return nil, nil
	}
	return &protocol.Hover{Contents: markdown(codeBlock(e.signature) + "\n\n" + e.doc), Range: new(rangeOf(at))}, nil
}

func (c *cursor) describe() (entry, lang.Span) {
	if t := c.target(); t != nil && t.definition != nil {
		return c.definitionEntry(t.definition), t.Span
	} else if t != nil {
		return entry{}, t.Span
	}
	p := pathTo(c.file, c.offset)
	switch n, form := p.last(), p.form(); {
	case n.Kind == lang.CEL:
		return describeCEL(n, c.offset)
	case n.Kind != lang.Symbol:
		return entry{}, n.Span
	case form != nil && p.isHead():
		return formEntry(form), n.Span
	case form != nil && n.Keyword:
		return optionEntry(form, n.Text), n.Span
	case p.isHead():
		return libraryWords()[n.Text], n.Span
	}
	return entry{}, lang.Span{}
}

func describeCEL(n *lang.Node, offset int) (entry, lang.Span) {
	text := n.File.Text
	for _, token := range celTokens(n) {
		word := token.Source()
		if !touches(token, offset) || !isCELWordCharacter(rune(word[0])) {
			continue
		}
		before := qualifier(text, token.Start)
		switch called := strings.HasPrefix(text[token.End:], "("); {
		case called && before != "":
			return cmp.Or(celFunctions()[before+word], celFunctions()["."+word]), token
		case called:
			return celFunctions()[word], token
		case before != "":
			return cmp.Or(inputEntry(before+word), fieldEntry(word)), token
		}
		return inputEntry(word), token
	}
	return entry{}, n.Span
}
