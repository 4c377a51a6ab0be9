package lang

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/bdsl-lang/bdsl/internal/safetext"
)

const (
	maxRendered      = 50
	maxMessageLength = 1000
	contextLength    = 100 // characters shown on each side of a diagnostic's start
)

// String renders each diagnostic with its source line and a caret, safely for a
// terminal and with no final newline. If there are too many, errors come first.
func (ds Diagnostics) String() string {
	shown := ds
	if len(ds) > maxRendered {
		failures := slices.DeleteFunc(slices.Clone(ds), func(d *Diagnostic) bool { return d.Warning })
		warnings := slices.DeleteFunc(slices.Clone(ds), func(d *Diagnostic) bool { return !d.Warning })
		shown = append(failures, warnings...)[:maxRendered]
	}
	var lines []string
	for _, d := range shown {
		lines = append(append(lines, d.Error()), d.excerpt()...)
	}
	if hidden := len(ds) - len(shown); hidden > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", hidden))
	}
	return strings.Join(lines, "\n")
}

// excerpt returns the line that s starts on, and a line that marks s under it.
func (s Span) excerpt() []string {
	if s.File == nil || s.File.Text == "" {
		return nil
	}
	_, line := s.File.Line(s.Start)
	start := s.File.clamp(s.Start)
	before := []rune(s.File.Text[line.Start:start])
	if extra := len(before) - contextLength; extra > 0 {
		before = append([]rune("…"), before[extra:]...)
	}
	lead := "    " + printable(string(before))
	marked := safetext.Cut(Span{s.File, start, min(s.End, line.End)}.Source(), contextLength)
	return []string{
		lead + printable(safetext.Cut(s.File.Text[start:line.End], contextLength)),
		strings.Repeat(" ", columns(lead)) + "^" + strings.Repeat("~", max(0, columns(printable(marked))-1)),
	}
}

func printable(source string) string { return safetext.Line(strings.ReplaceAll(source, "\t", "    ")) }

// columns returns how wide text is on a terminal.
func columns(text string) int {
	total := 0
	for _, r := range text {
		switch {
		case r <= unicode.MaxASCII:
			total++
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case width.LookupRune(r).Kind() == width.EastAsianWide, width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}
