package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
)

func (s *server) PrepareRename(_ context.Context, p *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	t, err := s.cursorAt(p.TextDocument.URI, p.Position).renamable()
	if err != nil {
		return nil, err
	}
	return &protocol.PrepareRenamePlaceholder{Range: rangeOf(t.Span), Placeholder: strings.Trim(t.declared.Source(), `"`)}, nil
}

func (c *cursor) renamable() (*target, error) {
	switch t := c.target(); {
	case t == nil:
		return nil, errors.New("there is no name to rename here")
	case isShipped(t.declared.File) || t.definition != nil && t.definition.Replaces.File != nil:
		return nil, fmt.Errorf("%s is a name of the shipped policy", t.Source())
	case t.definition != nil && t.definition.Pack != "":
		return nil, fmt.Errorf("%s is a name of the pack %s", t.Source(), t.definition.Pack)
	case t.definition != nil && t.definition.Layer != c.sources.Layer:
		return nil, fmt.Errorf("%s is a name of the %s layer", t.Source(), t.definition.Layer)
	case t.definition != nil && c.Diagnostics.Failed():
		return nil, errors.New("the policy has errors, so some uses of the name may be hidden; mend them first")
	default:
		return t, nil
	}
}

// Rename compiles its result before it offers it.
func (s *server) Rename(_ context.Context, p *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	c := s.cursorAt(p.TextDocument.URI, p.Position)
	t, err := c.renamable()
	if err != nil {
		return nil, err
	}
	places := c.uses(t, c.Files...)
	if err := c.checkNewName(t, p.NewName, places); err != nil {
		return nil, err
	}
	changes, texts := map[uri.URI][]protocol.TextEdit{}, map[*lang.File]string{}
	for _, at := range slices.Backward(places) {
		if isShipped(at.File) {
			return nil, fmt.Errorf("the shipped policy uses this name, at %v", at)
		}
		file, written := c.uriOf(at.File), p.NewName
		if pathTo(at.File, at.Start).last().Kind == lang.CEL && !strings.ContainsAny(at.File.Text[at.Start-1:at.Start], `'"`) {
			written = compiler.CELName(written)
		}
		if texts[at.File] == "" {
			texts[at.File] = at.File.Text
		}
		texts[at.File] = texts[at.File][:at.Start] + written + texts[at.File][at.End:]
		changes[file] = slices.Insert(changes[file], 0, protocol.TextEdit{Range: rangeOf(at), NewText: written})
	}
	changed := map[string][]byte{}
	for file, text := range texts {
		changed[c.sourceName(file)] = []byte(text)
	}
	for _, problem := range s.analyzeWith(c.view, changed).Diagnostics {
		if !problem.Warning && !c.Diagnostics.Failed() {
			return nil, fmt.Errorf("that name would break the policy: %s", problem.Message)
		}
	}
	return &protocol.WorkspaceEdit{Changes: changes}, nil
}

// checkNewName refuses a name that would compile and mean something else: one
// that replaces a shipped definition, or hides or is hidden by another name.
func (c *cursor) checkNewName(t *target, name string, places []lang.Span) error {
	parsed, _ := lang.Parse("", []byte(name))
	if len(parsed.Forms) != 1 || parsed.Forms[0].Kind != lang.Symbol || parsed.Forms[0].Text != name || strings.ContainsAny(name, "\"'`") {
		return fmt.Errorf("%q is not a name", name)
	}
	taken := false
	if t.definition != nil {
		for _, d := range c.Definitions {
			taken = taken || d != t.definition && d.Space == t.definition.Space && compiler.CELName(d.Name) == compiler.CELName(name)
		}
	}
	if t.definition == nil || t.definition.Space == compiler.ValueSpace {
		taken = taken || libraryWords()[name].label != ""
		for _, at := range places {
			eachAtom(pathTo(at.File, at.Start)[:1], nil, func(p path) {
				n := p.last()
				taken = taken || n.Kind == lang.Symbol && n.Text == name && (t.definition == nil || p.binder() != nil) ||
					n.Kind == lang.CEL && t.definition != nil && slices.Contains(celLocals(n.Text), compiler.CELName(name))
			})
		}
	}
	if taken {
		return fmt.Errorf("%s is already in use", name)
	}
	return nil
}
