package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/bdsl-lang/bdsl/lang"
)

var tokenTypes = []string{
	"comment", "string", "number", "keyword", "function", "variable", "parameter", "property", "enumMember",
	"enum", "namespace", "type", "event",
}

type token struct {
	lang.Span
	kind string
}

func (s *server) SemanticTokensFull(_ context.Context, p *protocol.SemanticTokensParams) (*protocol.SemanticTokens, error) {
	c := s.cursorAt(p.TextDocument.URI, protocol.Position{})
	if c == nil {
		return nil, nil
	}
	defined := map[int]string{}
	for _, mention := range c.mentionsIn(c.file) {
		if d := c.byName[qualifiedName{mention.Space, mention.Name}]; d != nil {
			defined[mention.Start] = lookOf(d.Node).token
		}
	}
	var tokens []token
	add := func(at lang.Span, kind string) {
		if kind == "string" {
			kind = cmp.Or(defined[at.Start+1], kind) // a name in quotes
		}
		if kind = cmp.Or(defined[at.Start], kind); kind != "" {
			tokens = append(tokens, token{at, kind})
		}
	}
	for _, comment := range c.file.Comments {
		add(comment, "comment")
	}
	eachAtom(c.file.Forms, nil, func(p path) {
		if n := p.last(); n.Kind != lang.CEL {
			add(n.Span, atomKind(p))
		} else {
			locals := append(celLocals(n.Text), fragmentParameters(p[0])...)
			for _, at := range celTokens(n) {
				add(at, celKind(at, locals))
			}
		}
	})
	slices.SortFunc(tokens, func(a, b token) int { return a.Start - b.Start })
	return &protocol.SemanticTokens{Data: encode(c.file.Text, tokens)}, nil
}

func atomKind(p path) string {
	switch n := p.last(); {
	case n.Kind == lang.String:
		return "string"
	case n.Kind == lang.Int, n.Kind == lang.Float:
		return "number"
	case n.Kind == lang.Bad:
		return ""
	case n.Keyword:
		return "property"
	case n.Kind == lang.Bool, n.Text == "else", p.isHead() && (p.form() != nil || n.Text == "cases"):
		return "keyword"
	case p.binder() != nil:
		return "parameter"
	case libraryWords()[n.Text].label != "":
		return "function"
	}
	return "enumMember"
}

func celKind(at lang.Span, locals []string) string {
	switch word := at.Source(); {
	case strings.HasPrefix(word, "//"):
		return "comment"
	case isCELString(word):
		return "string"
	case !isCELWordCharacter(rune(word[0])):
		return ""
	case word[0] <= '9':
		return "number"
	case slices.Contains(celKeywords, word):
		return "keyword"
	case at.File.Text[at.End] == '(':
		return "function"
	case at.File.Text[at.Start-1] == '.':
		return "property"
	case slices.Contains(locals, word):
		return "parameter"
	}
	return "variable"
}

// encode writes each token relative to the one before, and one of several lines as one a line.
func encode(text string, tokens []token) []uint32 {
	data, previous := []uint32{}, 0
	for _, t := range tokens {
		start := t.Start
		for line := range strings.SplitSeq(t.Source(), "\n") {
			if between := text[previous:start]; line != "" {
				column := utf16Length(between[strings.LastIndexByte(between, '\n')+1:])
				data = append(data, uint32(strings.Count(between, "\n")), column, utf16Length(line), uint32(slices.Index(tokenTypes, t.kind)), 0)
				previous = start
			}
			start += len(line) + 1
		}
	}
	return data
}
