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

// Alone returns the statement of commands[i] without what is written in it for others, as in $(...) or after sh -c.
func Alone(commands []*Command, i int) string {
	c := commands[i]
	if c.origin.statement == nil || hasSibling(commands, i) {
		return c.String()
	}
	start, end := c.origin.span()
	inner := spansIn(c.origin.in.text, commands)
	return span{start, end}.without(c.origin.in.text, slices.DeleteFunc(inner, func(s span) bool { return !span{start, end}.surrounds(s) }))
}

// hasSibling reports whether one wrapper starts commands[i] and another from the same statement, as find -exec may.
func hasSibling(commands []*Command, i int) bool {
	c := commands[i]
	for _, step := range []int{-1, 1} {
		for j := i + step; len(c.Via) > 0 && j >= 0 && j < len(commands) && len(commands[j].Via) >= len(c.Via); j += step {
			if commands[j].origin == c.origin && len(commands[j].Via) == len(c.Via) {
				return true
			}
		}
	}
	return false
}

// Without returns a script with the statements of some of its commands cut out, and all else as it was, even the
// kept commands that are written inside them. A statement that the script does not spell out, such as one that it decodes, stays.
func Without(script string, gone, kept []*Command) string {
	var cuts []span
	staying := spansIn(script, kept)
	for _, cut := range spansIn(script, gone) {
		left, right := cut, cut
		for _, s := range staying {
			if cut.surrounds(s) {
				left.end, right.start = min(left.end, s.start), max(right.start, s.end)
			}
		}
		cuts = append(cuts, left, right)
	}
	return span{0, len(script)}.without(script, cuts)
}

// A span is a range of offsets in a script.
type span struct{ start, end int }

// spansIn returns where a script spells out each of the commands that it does.
func spansIn(script string, commands []*Command) (spans []span) {
	for _, c := range commands {
		if start, end, ok := c.origin.within(script); ok {
			spans = append(spans, span{start, end})
		}
	}
	return spans
}

func (s span) surrounds(other span) bool {
	return s != other && s.start <= other.start && other.end <= s.end
}

// without returns the span's text, less some spans within it.
func (s span) without(script string, cuts []span) string {
	slices.SortFunc(cuts, func(a, b span) int { return a.start - b.start })
	var rest strings.Builder
	at := s.start
	for _, cut := range cuts {
		rest.WriteString(script[at:max(at, cut.start)])
		at = max(at, cut.end)
	}
	return rest.String() + script[at:s.end]
}
