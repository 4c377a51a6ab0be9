package lang

import (
	"bytes"
	"slices"
	"strings"
)

// The layout depends on the forms, the comments and the blank lines, and not on
// where the author broke lines. The exception is a text of several lines, whose
// inside cannot be indented: it stays on or off its neighbour's line, as written.
const (
	lineWidth     = 120
	longestWord   = 64 // a list of words no wider than this fills its lines
	longestPhrase = 32 // and so do short texts with spaces
	shortHead     = 8  // arguments always line up after a head no wider than this
	deepestIndent = 60
)

// headerLength is how many arguments stay beside the head of a form whose others are an indented body.
var headerLength = map[string]int{
	"do": 0, "case": 1, "define": 1, "lambda": 1, "let": 2, "fragment": 2, "effector": 1, "kernel": 2,
	"dial": 2, "profile": 1, "feature": 1, "counter": 1, "memory": 1, "rule": 1, "result-rule": 1, "secret": 1, "judge": 1,
	"taint-source": 1, "taint-sink": 1, "belief": 1, "prior": 2, "decision": 1, "test": 1,
	"classifier": 1, "advice": 1, "router": 1, "extend": 1, "replace": 0,
}

// Format returns a source in the canonical layout. It returns src itself if that
// is its layout already, whatever its encoding, or if it does not parse.
func Format(name string, src []byte) ([]byte, Diagnostics) {
	file, problems := Parse(name, src)
	if len(problems) > 0 {
		return src, problems
	}
	formatted := layOut(file)
	if formatted == file.Text {
		return src, nil
	}
	if bytes.Contains(src, []byte("\r\n")) {
		formatted = strings.ReplaceAll(formatted, "\n", "\r\n")
	}
	return []byte(formatted), nil
}

func layOut(file *File) string {
	reader := blockReader{file: file, comments: file.Comments}
	var out page
	for _, form := range file.Forms {
		b := reader.block(form)
		out.startLine(b.gap, 0)
		out.block(b, 0)
	}
	out.comments(reader.gap(len(file.Text)), 0)
	return out.String()
}

// block writes b, which tail closing parentheses will follow.
func (p *page) block(b *block, tail int) {
	switch {
	case b.Kind != List:
		p.write(b.Source())
	case p.fits(b.width+tail) || len(b.items) == 0 && !b.closing.breaks():
		p.flat(b)
	default:
		p.broken(b, tail)
	}
}

func (p *page) flat(b *block) {
	if b.Kind != List {
		p.write(b.Source())
		return
	}
	p.write("(")
	for i, item := range b.items {
		if i > 0 {
			p.write(" ")
		}
		p.flat(item)
	}
	p.write(")")
}

// A shape is how one list is spread over lines.
type shape struct {
	indent int
	header int  // arguments that stay on the first line
	body   bool // a form of headerLength
	fill   bool
}

func (p *page) shapeOf(b *block) shape {
	head := b.Head()
	if header, ok := headerLength[head]; ok {
		if head == "let" && b.items[len(b.items)-1].Head() == "let" {
			return shape{indent: p.column, header: header, body: true} // a chain of bindings reads as one
		}
		return shape{indent: p.column + 2, header: header, body: true}
	}
	if head == "" {
		return shape{indent: p.column + 1, fill: allWords(b.items)}
	}
	args := b.items[1:]
	if head == "or" && len(args) > 0 && args[0].Keyword { // a clause of a rule
		return shape{indent: p.column + len("(or "), header: 1, body: true}
	}
	aligned := p.column + b.items[0].width + 2
	overflows := slices.ContainsFunc(args, func(arg *block) bool { return aligned+arg.width > lineWidth })
	switch {
	case len(args) == 0 || args[0].gap.breaks():
	case len(args) == 1 && args[0].Kind != List,
		aligned <= deepestIndent && (b.items[0].width <= shortHead || !overflows):
		return shape{indent: aligned, header: 1, fill: allWords(args)}
	}
	return shape{indent: p.column + 2, fill: allWords(args)}
}

func allWords(items []*block) bool {
	return !slices.ContainsFunc(items, func(b *block) bool {
		return b.Kind == List || b.width > longestWord || b.width > longestPhrase && strings.Contains(b.Text, " ")
	})
}

func (p *page) broken(b *block, tail int) {
	s := p.shapeOf(b)
	s.indent = min(s.indent, deepestIndent)
	firstLine := len(p.lines)
	p.write("(")
	for i, item := range b.items {
		itemTail := 0
		if i == len(b.items)-1 && !b.closing.breaks() {
			itemTail = tail + 1
		}
		switch {
		case i == 0 && !item.gap.breaks():
		case i > 0 && p.continuesLine(b, i, s, len(p.lines) == firstLine, itemTail):
			p.write(" ")
		case b.isValue(i):
			p.startLine(item.gap, s.indent+2)
		default:
			p.startLine(item.gap, s.indent)
		}
		p.block(item, itemTail)
	}
	if b.closing.breaks() {
		p.startLine(b.closing, s.indent)
	}
	p.write(")")
}

// continuesLine reports whether item i of a broken list follows the one before on its line.
func (p *page) continuesLine(b *block, i int, s shape, onFirstLine bool, tail int) bool {
	item, previous := b.items[i], b.items[i-1]
	switch {
	case item.gap.breaks():
		return false
	case item.isMultiline() || b.isValue(i) || i <= s.header && !item.Keyword:
		return true
	}
	if b.isValue(i + 1) {
		// A keyword moves with its value. Short options, such as ":then block", join the header.
		value := b.items[i+1]
		if i+2 == len(b.items) {
			tail++
		}
		short := s.body && onFirstLine && value.Kind <= Symbol && value.Kind != String
		if b.Head() == "rule" && item.Text == "each" || item.Text == "when" || item.Text == "unless" {
			short = short && b.Head() != "rule" && b.Head() != "or" // a rule's condition starts a line
		} else if item.Text == "in" && b.items[max(0, i-2)].Text == "each" && !value.isMultiline() {
			short = true
		}
		return i <= s.header || (short || s.fill) && p.fits(2+item.width+value.width+tail)
	}
	// In a test, what came of a step stays beside it.
	outcome := b.Head() == "test" && previous.Kind == List && previous.width < unbounded && previous.Head() != "want" &&
		(item.Head() == "result" || item.Head() == "want")
	return (s.fill || outcome) && p.fits(1+item.width+tail)
}
