package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/bdsl-lang/bdsl/lang"
)

// Definition goes from a user's replacement, and from (shipped NAME), on to the shipped definition.
func (s *server) Definition(_ context.Context, p *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	c := s.cursorAt(p.TextDocument.URI, p.Position)
	t := c.target()
	if t == nil {
		return nil, nil
	}
	at := t.declared
	if d := t.definition; d != nil && d.Replaces.File != nil && (contains(at, t.Span) || pathTo(c.file, c.offset).parent().Head() == "shipped") {
		at = d.Replaces
	}
	return protocol.LocationSlice{c.locationOf(at)}, nil
}

func (s *server) References(_ context.Context, p *protocol.ReferenceParams) (found []protocol.Location, _ error) {
	c := s.cursorAt(p.TextDocument.URI, p.Position)
	if t := c.target(); t != nil {
		for _, at := range c.uses(t, c.Files...) {
			if p.Context.IncludeDeclaration || !contains(t.declared, at) {
				found = append(found, c.locationOf(at))
			}
		}
	}
	return found, nil
}

func (s *server) DocumentHighlight(_ context.Context, p *protocol.DocumentHighlightParams) (found []protocol.DocumentHighlight, _ error) {
	c := s.cursorAt(p.TextDocument.URI, p.Position)
	if t := c.target(); t != nil {
		for _, at := range c.uses(t, c.file) {
			found = append(found, protocol.DocumentHighlight{Range: rangeOf(at)})
		}
	}
	return found, nil
}

// DocumentSymbol reads the syntax alone, so that the outline keeps duplicate and unfinished forms.
func (s *server) DocumentSymbol(_ context.Context, p *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	symbols := protocol.DocumentSymbolSlice{}
	if c := s.cursorAt(p.TextDocument.URI, protocol.Position{}); c != nil {
		eachAtom(c.file.Forms, nil, func(at path) {
			form, name := at.parent(), at.last()
			if at.form() != nil && at[0].Head() == form.Head() && len(form.Items) > 1 && form.Items[1] == name && strings.TrimSpace(name.Text) != "" {
				symbols = append(symbols, protocol.DocumentSymbol{
					Name: name.Text, Detail: new(form.Head()), Kind: lookOf(form).symbol,
					Range: rangeOf(form.Span), SelectionRange: rangeOf(name.Span),
				})
			}
		})
	}
	return symbols, nil
}

func (s *server) Symbols(_ context.Context, p *protocol.WorkspaceSymbolParams) (protocol.WorkspaceSymbolResult, error) {
	symbols, listed := protocol.SymbolInformationSlice{}, map[lang.Span]bool{}
	for _, open := range s.documents {
		v := s.viewOf(open)
		for _, d := range v.Definitions {
			if !listed[d.Place] && strings.Contains(strings.ToLower(d.Name), strings.ToLower(p.Query)) {
				listed[d.Place] = true
				symbols = append(symbols, protocol.SymbolInformation{
					BaseSymbolInformation: protocol.BaseSymbolInformation{Name: d.Name, Kind: lookOf(d.Node).symbol, ContainerName: new(d.Node.Head())},
					Location:              v.locationOf(d.Place),
				})
			}
		}
	}
	return symbols, nil
}

// A look is how an editor shows the names that one form defines.
type look struct {
	symbol     protocol.SymbolKind
	completion protocol.CompletionItemKind
	token      string
}

func lookOf(definition *lang.Node) look {
	switch head := definition.Head(); {
	case head == "fragment", head == "define" && definition.Items[len(definition.Items)-1].Head() == "lambda":
		return look{protocol.SymbolKindFunction, protocol.CompletionItemKindFunction, "function"}
	case head == "define", head == "dial", head == "counter", head == "memory":
		return look{protocol.SymbolKindVariable, protocol.CompletionItemKindVariable, "variable"}
	case head == "feature":
		return look{protocol.SymbolKindEnum, protocol.CompletionItemKindEnum, "enum"}
	case head == "profile":
		return look{protocol.SymbolKindNamespace, protocol.CompletionItemKindModule, "namespace"}
	case head == "belief", head == "decision":
		return look{protocol.SymbolKindClass, protocol.CompletionItemKindClass, "type"}
	}
	return look{protocol.SymbolKindEvent, protocol.CompletionItemKindEvent, "event"}
}
