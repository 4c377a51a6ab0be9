// Package page lays text out for a terminal, as titled sections of aligned rows.
// Every cell is made safe on the way in, so callers may pass an agent's text as it is.
package page

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bdsl-lang/bdsl/internal/safetext"
)

// A Page's zero value is empty, and its first rows have no title.
type Page struct {
	text  strings.Builder
	title string
	rows  [][]string
}

// Section starts a section. One that gets no rows is left out.
func (p *Page) Section(title string) {
	p.flush()
	p.title = safetext.Line(title)
}

// Row adds a row, unless it is empty. Its last cell does not widen its column.
func (p *Page) Row(cells ...string) {
	var row []string
	for _, cell := range cells {
		row = append(row, safetext.Line(cell))
	}
	for len(row) > 0 && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	if len(row) > 0 {
		p.rows = append(p.rows, row)
	}
}

func (p *Page) String() string {
	p.flush()
	return p.text.String()
}

func (p *Page) flush() {
	if len(p.rows) == 0 {
		return
	}
	if p.text.Len() > 0 {
		p.text.WriteByte('\n')
	}
	var indent string
	if p.title != "" {
		p.text.WriteString(p.title + "\n")
		indent = "  "
	}
	widths := map[int]int{}
	for _, row := range p.rows {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range p.rows {
		p.text.WriteString(indent)
		for i, cell := range row[:len(row)-1] {
			p.text.WriteString(cell + strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)+2))
		}
		p.text.WriteString(row[len(row)-1] + "\n")
	}
	p.rows = nil
}

// Count returns a number with its noun, such as "1 call" or "2 calls".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
