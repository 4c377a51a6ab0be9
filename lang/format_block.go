package lang

import (
	"slices"
	"strings"
)

// unbounded is the width of what cannot be written on one line.
const unbounded = 1 << 28

// A block is a node with the comments around it and its measurements.
type block struct {
	*Node
	gap     gap // before the node
	items   []*block
	closing gap // before a list's ")"
	width   int // on one line
}

// A gap is what the layout keeps of the space between two tokens.
type gap struct {
	trailing []string // a comment on the earlier token's line, and those that continue it in the same column
	lines    []string // comments on their own lines; "" is a blank line
	newline  bool     // the line break before a text of several lines
}

func (g gap) breaks() bool { return g.newline || len(g.trailing) > 0 || len(g.lines) > 0 }

func (b *block) isMultiline() bool { return b.Kind != List && b.width == unbounded }

// isValue reports whether item i is the value of a keyword.
func (b *block) isValue(i int) bool {
	return i > 1 && i < len(b.items) && b.items[i-1].Keyword && !b.items[i].Keyword
}

// readsBestBroken is true of all but the smallest tables of cases, of tests with several steps, and of a define with a doc.
func (b *block) readsBestBroken() bool {
	clauses := 0
	for _, item := range b.items {
		if item.Kind == List {
			clauses++
		}
	}
	switch b.Head() {
	case "define":
		return slices.ContainsFunc(b.items, func(item *block) bool { return item.Keyword && item.Text == "doc" })
	case "cond", "case", "cases", "decision":
		return clauses > 2 || clauses == 2 && b.width > lineWidth/2
	case "test":
		return clauses > 2
	}
	return false
}

// A blockReader walks a file's nodes and comments together, in source order.
type blockReader struct {
	file     *File
	comments []Span
	at       int
}

func (r *blockReader) block(n *Node) *block {
	previousEnd := r.at
	b := &block{Node: n, gap: r.gap(n.Start)}
	if n.Kind != List {
		b.width, r.at = columns(n.Source()), n.End
		if strings.Contains(n.Text, "\n") {
			b.width, b.gap.newline = unbounded, strings.Contains(r.file.Text[previousEnd:n.Start], "\n")
		}
		return b
	}
	r.at++
	b.width = 1 + max(1, len(n.Items))
	for i, node := range n.Items {
		item := r.block(node)
		if i == 0 && len(item.gap.lines) > 0 && item.gap.lines[0] == "" {
			item.gap.lines = item.gap.lines[1:]
		}
		b.items = append(b.items, item)
		b.width = min(unbounded, b.width+item.width)
		if item.gap.breaks() {
			b.width = unbounded
		}
	}
	b.closing = r.gap(n.End - 1)
	if last := len(b.closing.lines) - 1; last >= 0 && b.closing.lines[last] == "" {
		b.closing.lines = b.closing.lines[:last]
	}
	if b.closing.breaks() || b.readsBestBroken() {
		b.width = unbounded
	}
	r.at = n.End
	return b
}

// gap reads up to the token at end.
func (r *blockReader) gap(end int) (g gap) {
	newlines := func(until int) int { return strings.Count(r.file.Text[r.at:until], "\n") }
	trailingColumn := -1
	for ; len(r.comments) > 0 && r.comments[0].Start < end; r.comments = r.comments[1:] {
		comment := r.comments[0]
		text := strings.TrimRightFunc(comment.Source(), isSpace)
		_, line := r.file.Line(comment.Start)
		column := columns(r.file.Text[line.Start:comment.Start])
		switch lines := newlines(comment.Start); {
		case lines == 0 && r.at > 0, lines == 1 && column == trailingColumn && g.lines == nil:
			g.trailing, trailingColumn = append(g.trailing, text), column
		case lines > 1:
			g.lines = append(g.lines, "", text)
		default:
			g.lines = append(g.lines, text)
		}
		r.at = comment.End
	}
	if newlines(end) > 1 {
		g.lines = append(g.lines, "")
	}
	r.at = end
	return g
}
