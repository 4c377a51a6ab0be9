// Package lang reads BDSL source into a syntax tree that keeps positions and
// comments, formats it, and defines the diagnostics that every stage reports.
// It knows nothing of what forms mean.
package lang

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Kind says what a Node is.
type Kind int

// The kinds of Node.
const (
	Int Kind = iota
	Float
	Bool
	String
	Symbol
	CEL
	List
	Bad // unreadable, and already reported
)

func (k Kind) String() string {
	return [...]string{"integer", "float", "boolean", "string", "symbol", "CEL expression", "list", "unreadable text"}[k]
}

// A Node is an atom or a list.
type Node struct {
	Kind Kind
	Span
	Text     string // a symbol without its colon, a string or CEL without its quotes, any other atom as written
	Keyword  bool   // a symbol written with a colon
	Unclosed bool   // a list that lacks its ")", already reported
	Int      int64
	Float    float64
	Items    []*Node
}

// Head returns the symbol that a list starts with, or "".
func (n *Node) Head() string {
	if n == nil || len(n.Items) == 0 || n.Items[0].Kind != Symbol {
		return ""
	}
	return n.Items[0].Text
}

// Comment returns the comment lines directly above a form, or else the comment on its first line.
func (n *Node) Comment() string {
	comments := n.File.Comments
	after, _ := slices.BinarySearchFunc(comments, n.Start, func(c Span, offset int) int { return c.Start - offset })
	_, firstLine := n.File.Line(n.Start)
	text, below := "", firstLine
	for _, comment := range slices.Backward(comments[:after]) {
		_, line := n.File.Line(comment.Start)
		if line.End+1 != below.Start || line.Start != comment.Start {
			break
		}
		text, below = strings.TrimLeft(comment.Source(), "; ")+" "+text, line
	}
	if text == "" && after < len(comments) && comments[after].Start < firstLine.End {
		text = strings.TrimLeft(comments[after].Source(), "; ")
	}
	return strings.TrimSpace(text)
}

// A File is one parsed source. It does not change after Parse.
type File struct {
	Name     string
	Text     string // UTF-8 with LF line ends and no byte-order mark, however it was saved
	Forms    []*Node
	Comments []Span // each from its ";" to the end of its line, in order

	findLines  sync.Once
	lineStarts []int
}

// Line returns the 1-based number and the span, without its newline, of the line that holds offset.
func (f *File) Line(offset int) (int, Span) {
	f.findLines.Do(func() {
		start := 0
		for line := range strings.SplitSeq(f.Text, "\n") {
			f.lineStarts = append(f.lineStarts, start)
			start += len(line) + 1
		}
		f.lineStarts = append(f.lineStarts, start)
	})
	number := sort.SearchInts(f.lineStarts, f.clamp(offset)+1)
	return number, Span{f, f.lineStarts[number-1], f.lineStarts[number] - 1}
}

func (f *File) clamp(offset int) int { return max(0, min(offset, len(f.Text))) }

// A Span is a range of a file. The zero Span is nowhere.
type Span struct {
	File       *File
	Start, End int // byte offsets into File.Text; End is exclusive
}

// Position returns where s starts, counting lines and characters from 1; for nowhere, 0 and 0.
func (s Span) Position() (line, col int) {
	if s.File == nil {
		return 0, 0
	}
	line, whole := s.File.Line(s.Start)
	return line, 1 + utf8.RuneCountInString(s.File.Text[whole.Start:s.File.clamp(s.Start)])
}

// String returns "file:line:col", or "" for nowhere.
func (s Span) String() string {
	if s.File == nil {
		return ""
	}
	line, col := s.Position()
	return fmt.Sprintf("%s:%d:%d", s.File.Name, line, col)
}

// Source returns the text that s covers.
func (s Span) Source() string {
	if s.File == nil {
		return ""
	}
	return s.File.Text[s.File.clamp(s.Start):s.File.clamp(max(s.Start, s.End))]
}

func (s Span) fileName() string {
	if s.File == nil {
		return ""
	}
	return s.File.Name
}
