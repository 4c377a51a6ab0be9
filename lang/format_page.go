package lang

import "strings"

// commentGap is the least space between code and its comment.
const commentGap = 2

// A page is formatted output. Trailing comments wait beside their lines until they can be lined up.
type page struct {
	lines  []line
	column int
}

type line struct {
	code    []byte
	comment string
}

func (l line) isBlank() bool { return len(l.code) == 0 && l.comment == "" }

func (p *page) fits(width int) bool { return p.column+width <= lineWidth }

func (p *page) write(text string) {
	for {
		first, rest, more := strings.Cut(text, "\n")
		last := &p.lines[len(p.lines)-1]
		last.code = append(last.code, first...)
		p.column += columns(first)
		if !more {
			return
		}
		p.newLine(0)
		text = rest
	}
}

func (p *page) newLine(indent int) {
	p.lines, p.column = append(p.lines, line{code: []byte(strings.Repeat(" ", indent))}), indent
}

func (p *page) startLine(before gap, indent int) {
	p.comments(before, indent)
	p.newLine(indent)
}

func (p *page) comments(g gap, indent int) {
	for i, comment := range g.trailing {
		if i > 0 {
			p.newLine(0)
		}
		p.lines[len(p.lines)-1].comment = comment
	}
	for _, comment := range g.lines {
		if comment != "" {
			p.newLine(indent)
			p.write(comment)
		} else if len(p.lines) > 0 {
			p.newLine(0)
		}
	}
}

func (p *page) String() string {
	rest := p.lines
	if len(rest) > 0 && rest[len(rest)-1].isBlank() {
		rest = rest[:len(rest)-1]
	}
	var out strings.Builder
	for len(rest) > 0 {
		count, column := commentColumn(rest)
		for _, l := range rest[:count] {
			out.Write(l.code)
			if l.comment != "" {
				out.WriteString(strings.Repeat(" ", column-columns(string(l.code))) + l.comment)
			}
			out.WriteByte('\n')
		}
		rest = rest[count:]
	}
	return out.String()
}

// commentColumn returns how many of the first lines share a column for their
// comments, and that column: a paragraph, or as much of it as stays within the width.
func commentColumn(lines []line) (count, column int) {
	longest := 0
	for i, l := range lines {
		if l.isBlank() {
			return i + 1, column
		}
		if l.comment == "" {
			continue
		}
		nextColumn, nextLongest := max(column, columns(string(l.code))+commentGap), max(longest, columns(l.comment))
		if column > 0 && len(l.code) > 0 && nextColumn+nextLongest > lineWidth {
			return i, column
		}
		column, longest = nextColumn, nextLongest
	}
	return len(lines), column
}
