package lang

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/safetext"
)

// A Diagnostic is one problem in a source file.
type Diagnostic struct {
	Span
	Warning bool
	Code    string // stable, such as "unknown-dial"
	Message string
	Fix     string // text to replace Span with; empty if none is known

	candidates string // one a line, so that a Diagnostic stays comparable
}

// Errorf returns an error at a place in the source.
func Errorf(at Span, code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Span: at, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Error returns one line that is safe for a terminal: "file:line:col: message".
func (d *Diagnostic) Error() string {
	text := d.Message
	if d.Warning {
		text = "warning: " + text
	}
	if d.File != nil {
		text = d.String() + ": " + text
	}
	return safetext.Line(safetext.Cut(text, maxMessageLength))
}

// MarshalJSON writes lines and columns in place of offsets. The end is exclusive.
func (d *Diagnostic) MarshalJSON() ([]byte, error) {
	type position struct {
		Line int `json:"line"`
		Col  int `json:"col"`
	}
	out := struct {
		File string `json:"file"`
		position
		End      position `json:"end"`
		Severity string   `json:"severity"`
		Code     string   `json:"code"`
		Message  string   `json:"message"`
		Fix      string   `json:"fix,omitempty"`
	}{File: d.fileName(), Severity: "error", Code: d.Code, Message: d.Message, Fix: d.Fix}
	out.Line, out.Col = d.Position()
	out.End.Line, out.End.Col = Span{File: d.File, Start: d.End}.Position()
	if d.Warning {
		out.Severity = "warning"
	}
	return json.Marshal(out)
}

// Diagnostics is all that one run found.
type Diagnostics []*Diagnostic

// Failed reports whether any diagnostic is more than a warning.
func (ds Diagnostics) Failed() bool {
	return slices.ContainsFunc(ds, func(d *Diagnostic) bool { return !d.Warning })
}

// Sort orders the diagnostics by file name and position.
func (ds Diagnostics) Sort() {
	slices.SortStableFunc(ds, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.fileName(), b.fileName()), cmp.Compare(a.Start, b.Start))
	})
}

func (ds Diagnostics) Error() string { return ds.String() }

// Beyond returns those that are not among the known, even if an edit has moved one within its file.
func (ds Diagnostics) Beyond(known Diagnostics) Diagnostics {
	return slices.DeleteFunc(slices.Clone(ds), func(d *Diagnostic) bool {
		return slices.ContainsFunc(known, func(old *Diagnostic) bool { return old.Message == d.Message && old.fileName() == d.fileName() })
	})
}
