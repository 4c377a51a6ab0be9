package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/lang"
)

// publish sends the diagnostics of every folder that has an open file, and clears those that are gone.
func (s *server) publish(ctx context.Context) error {
	if s.shutdown {
		return nil
	}
	lists := map[uri.URI][]protocol.Diagnostic{}
	for file := range s.flagged {
		lists[file] = []protocol.Diagnostic{}
	}
	views := map[*view]bool{}
	for file, d := range s.documents {
		lists[file], views[s.viewOf(d)] = []protocol.Diagnostic{}, true
	}
	s.flagged = map[uri.URI]bool{}
	for v := range views {
		for _, problem := range v.problems {
			file, diagnostic := v.diagnosticOf(problem)
			lists[file], s.flagged[file] = append(lists[file], diagnostic), true
		}
	}
	for file, list := range lists {
		params := &protocol.PublishDiagnosticsParams{URI: file, Diagnostics: list}
		if d := s.documents[file]; d != nil {
			params.Version.Set(d.version)
		}
		if err := s.client.PublishDiagnostics(ctx, params); err != nil {
			return err
		}
	}
	return nil
}

func (v *view) diagnosticOf(problem *lang.Diagnostic) (uri.URI, protocol.Diagnostic) {
	out := protocol.Diagnostic{
		Severity: protocol.DiagnosticSeverityError, Source: protocol.NewOptional("bdsl"),
		Code: protocol.String(problem.Code), Message: protocol.String(problem.Message),
	}
	if problem.Warning {
		out.Severity = protocol.DiagnosticSeverityWarning
	}
	at := problem.Span
	if at.File == nil {
		at = lang.Span{File: fileOf(v.Analysis, v.open[0])}
	} else if isShipped(at.File) {
		out.Message = protocol.String(problem.String() + ": " + problem.Message)
		out.RelatedInformation = []protocol.DiagnosticRelatedInformation{{Location: v.locationOf(at), Message: problem.Message}}
		at = v.blame(at)
	}
	out.Range = rangeOf(at)
	return v.uriOf(at.File), out
}

// blame finds a place in the user's files for a problem in the shipped policy, which
// has none of its own: the nearest definition of theirs that the faulty form depends on.
func (v *view) blame(at lang.Span) lang.Span {
	forms := pathTo(at.File, at.Start)
	forms = forms[:min(1, len(forms))]
	for i := 0; i < len(forms); i++ {
		for _, mention := range v.mentionsIn(forms[i].File) {
			d := v.byName[qualifiedName{mention.Space, mention.Name}]
			if d == nil || !contains(forms[i].Span, mention.Span) || slices.Contains(forms, d.Node) {
				continue
			}
			if !d.Shipped() {
				return d.Place
			}
			forms = append(forms, d.Node)
		}
	}
	return lang.Span{File: fileOf(v.Analysis, v.open[0])}
}

func (s *server) CodeAction(_ context.Context, p *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	c := s.cursorAt(p.TextDocument.URI, p.Range.Start)
	if c == nil {
		return nil, nil
	}
	var actions []protocol.CommandOrCodeAction
	for _, problem := range c.problems {
		if problem.Fix == "" || problem.File == nil || problem.File.Name != c.file.Name {
			continue
		}
		// Any fix on the selected lines, so that the cursor need not be on the very word.
		if file, diagnostic := c.diagnosticOf(problem); diagnostic.Range.Start.Line <= p.Range.End.Line && diagnostic.Range.End.Line >= p.Range.Start.Line {
			actions = append(actions, &protocol.CodeAction{
				Title: fmt.Sprintf("Change %s to %s", brief(problem.Source()), brief(problem.Fix)),
				Kind:  new(protocol.CodeActionKindQuickFix), IsPreferred: new(true), Diagnostics: []protocol.Diagnostic{diagnostic},
				Edit: &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{file: {{Range: diagnostic.Range, NewText: problem.Fix}}}},
			})
		}
	}
	return actions, nil
}

// brief shortens a whole form to fit a menu.
func brief(source string) string {
	const longest = 48
	return safetext.Cut(strings.Join(strings.Fields(source), " "), longest)
}
