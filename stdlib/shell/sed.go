package shell

import (
	"regexp"
	"strings"
)

// sedAddresses is what may stand between two of sed's commands.
var sedAddresses = regexp.MustCompile(`^(?:[\s\d,$!~+;{}]|/(?:[^/\\]|\\.)*/)*`)

// edits follows the commands of a sed script that read a file, write one, or run a program.
func (w *walker) edits(c *Command, script string) {
	for w.spend(stepCost) {
		if script = script[len(sedAddresses.FindString(script)):]; script == "" {
			return
		}
		command := script[0]
		if script = script[1:]; command == 's' || command == 'y' {
			script = strings.TrimLeft(afterSubstitution(script), "gpiImM0123456789")
		}
		if !strings.ContainsRune("aic#rRwWe", rune(command)) {
			continue
		}
		var argument string
		argument, script, _ = strings.Cut(strings.TrimLeft(script, " \t"), "\n")
		switch command {
		case 'r', 'R':
			w.touch(c, roleRead, argument)
		case 'w', 'W':
			w.touch(c, roleWrite, argument)
		case 'e':
			c.Opaque = c.Opaque || strings.Trim(argument, "gp;} ") == "" // it runs the line that it has read
			w.guessing(c, func() stream { return w.script(argument, stream{}) })
		}
	}
}

// afterSubstitution skips "/a/b/", whatever its delimiter.
func afterSubstitution(s string) string {
	for i, seen := 1, 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			if seen++; seen == 2 {
				return s[i+1:]
			}
		}
	}
	return ""
}
