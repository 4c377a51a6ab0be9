package shell

import (
	"regexp"
	"strings"
)

// consoleInclude is how clients of databases name a further file of statements.
var consoleInclude = regexp.MustCompile(`(?im)(?:^|;|^--?[\w-]+=)\s*(?:\\i|\\ir|\\include|\\include_relative|\\\.|\.read|source|:r)\s+["']?([^\s"';]+)`)

// consoleLead is what may come before a console's command: the option that gives it, a modifier, a range of lines.
const consoleLead = `(?m)(?:^(?:--[\w-]+=|-[a-z])?|[;|])[ \t+:]*(?:sil\w*!? *)?[%\d,.$]*`

var (
	consoleEscape = regexp.MustCompile(consoleLead + `(?:(?:r|read|w|write) +!|r!|\\?!|(?:\.|platform )?(?:shell|system|term|terminal) )(.+)`)
	consoleSave   = regexp.MustCompile(consoleLead + `(?:w|wq|write|sav|saveas|\.output|\.once|\\o)!? +(?:>> *)?([~/][^\s|;]+)`)
)

// console follows the commands with which an editor, a debugger or a client runs a program or saves to a file.
func (w *walker) console(c *Command, text string) {
	if !w.spend(len(text)) {
		return
	}
	for _, escape := range consoleEscape.FindAllStringSubmatch(text, maxCommands) {
		if line := escape[1]; w.namesProgram(line, false) { // or it is text being typed in, or SQL's !=
			w.guessing(c, func() stream { return w.script(line, stream{}) })
		}
	}
	for _, save := range consoleSave.FindAllStringSubmatch(text, maxPaths) {
		w.touch(c, roleWrite, save[1])
	}
	if strings.ContainsAny(text, `'"`) {
		w.literals(c, text, roleText, stream{})
	}
}
