package shell

import (
	"regexp"
	"strings"
)

// makeShell is the function with which the value of a make variable runs a command.
var makeShell = regexp.MustCompile(`\$([({])shell\s`)

// setting follows a command in the value of NAME=VALUE.
func (w *walker) setting(c *Command, text string) {
	value := text[strings.IndexAny(text, "= ")+1:]
	if strings.HasPrefix(strings.ToLower(text), "alias.") {
		w.shorthand(c, value)
	} else {
		w.hook(c, strings.TrimPrefix(value, "exec="))
	}
}

// hook follows a value that may be a command line.
func (w *walker) hook(c *Command, value string) {
	if makeShell.MatchString(value) {
		w.guessing(c, func() stream { return w.script(": "+makeShell.ReplaceAllString(value, "$$$1 "), stream{}) })
	} else if strings.Contains(value, " ") {
		w.guess(c, []word{{text: strings.TrimPrefix(value, "!")}}, stream{})
	}
}

// shorthand follows an alias of c's own. It is read where it is defined, as its use shows nothing of it.
func (w *walker) shorthand(c *Command, value string) {
	line, isShell := strings.CutPrefix(value, "!")
	if !isShell {
		line = c.program() + " " + value
	}
	w.guessing(c, func() stream { return w.script(line, stream{}) })
}
