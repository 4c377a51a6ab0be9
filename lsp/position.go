package lsp

import (
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/bdsl-lang/bdsl/lang"
)

// The protocol counts lines from 0, and columns in UTF-16 code units.

func positionOf(file *lang.File, offset int) protocol.Position {
	number, line := file.Line(offset)
	return protocol.Position{Line: uint32(number - 1), Character: utf16Length(lang.Span{File: file, Start: line.Start, End: offset}.Source())}
}

func rangeOf(at lang.Span) protocol.Range {
	return protocol.Range{Start: positionOf(at.File, at.Start), End: positionOf(at.File, at.End)}
}

// offsetOf takes a position past the end of its line, or of the file, as that end.
func offsetOf(file *lang.File, at protocol.Position) int {
	rest := file.Text
	for line := uint32(0); line < at.Line && rest != ""; line++ {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	units := uint32(0)
	for i, r := range rest {
		if units >= at.Character || r == '\n' {
			return len(file.Text) - len(rest) + i
		}
		units += uint32(utf16.RuneLen(r))
	}
	return len(file.Text)
}

func utf16Length(text string) (units uint32) {
	for _, r := range text {
		units += uint32(utf16.RuneLen(r))
	}
	return units
}

// touches includes both ends, since a cursor stands between characters.
func touches(at lang.Span, offset int) bool { return at.Start <= offset && offset <= at.End }

func contains(outer, inner lang.Span) bool {
	return outer.File == inner.File && outer.Start <= inner.Start && inner.End <= outer.End
}
