package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An origin is where a command is written. It is zero for one of PowerShell's.
type origin struct {
	in        *listing
	statement *syntax.Stmt
}

// A listing is the text of a script, and the statement that runs it if it is inside another.
type listing struct {
	text  string
	runBy origin
}

// from makes o the origin of the commands that follow, and returns the one to go back to.
func (w *walker) from(o origin) (outer origin) {
	outer, w.origin = w.origin, o
	return outer
}

// span returns the statement's offsets in its own script, without the ; or & that ends it.
func (o origin) span() (start, end int) {
	last := o.statement.End()
	if o.statement.Semicolon.IsValid() {
		last = o.statement.Semicolon
	}
	end = min(int(last.Offset()), len(o.in.text))
	start = min(int(o.statement.Pos().Offset()), end)
	return start, start + len(strings.TrimRight(o.in.text[start:end], " \t"))
}

// Source returns the statement that starts c, as it is written, with its quotes and redirects.
func (c *Command) Source() string {
	if c.origin.statement == nil {
		return c.String()
	}
	start, end := c.origin.span()
	return c.origin.in.text[start:end]
}

// within returns the statement's offsets in text, if text holds its script letter for letter.
func (o origin) within(text string) (start, end int, ok bool) {
	if o.statement == nil {
		return 0, 0, false
	}
	from, to, ok := o.in.runBy.within(text)
	if !ok {
		from, to = 0, len(text)
	}
	at := strings.Index(text[from:to], o.in.text)
	start, end = o.span()
	return from + at + start, from + at + end, at >= 0
}

// Without returns a script with the statements of some of its commands cut out, and all else as it was.
// A statement that the script does not spell out, such as one that it decodes, stays.
func Without(script string, commands []*Command) string {
	var cuts [][2]int
	for _, c := range commands {
		if start, end, ok := c.origin.within(script); ok {
			cuts = append(cuts, [2]int{start, end})
		}
	}
	slices.SortFunc(cuts, func(a, b [2]int) int { return a[0] - b[0] })
	var rest strings.Builder
	at := 0
	for _, cut := range cuts {
		rest.WriteString(script[at:max(at, cut[0])])
		at = max(at, cut[1])
	}
	return rest.String() + script[at:]
}
