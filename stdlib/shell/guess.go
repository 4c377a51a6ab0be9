package shell

import (
	"slices"
	"strings"
)

// maxGuessed is among how many of an unknown program's operands a command is looked for.
const maxGuessed = 8

// lineOptions come before a command line. After any other option, such as --message, words are prose.
var lineOptions = []string{"--", "-c", "--cmd", "--command", "--exec", "--run", "--script", "--shell"}

// guess looks for a command among the arguments of an unknown program, which may be a wrapper.
// It returns the sources of what that command prints.
func (w *walker) guess(c *Command, args []word, in stream) (from []*Command) {
	if len(args) == 0 {
		return nil
	}
	wraps := w.manual.traits[traitWraps].Match(c) || c.File != "" && w.manual.has(traitWraps, programName(c.File))
	before := Command{Name: c.Name}
	for i, arg := range args {
		previous := ""
		if i > 0 {
			previous = args[i-1].text
		}
		if name, value, ok := strings.Cut(arg.text, "="); ok && slices.Contains(lineOptions, name) {
			previous, arg.text = name, value
		}
		// What follows an option may be its value, so the search goes on past it.
		loose := isOption(previous) && !strings.Contains(previous, "=") && !slices.Contains(lineOptions, previous)
		switch {
		case isOption(arg.text) || len(before.Operands) >= maxGuessed && previous != "--":
			continue
		case hasBlank(arg):
			isText := loose || w.manual.traits[traitQuotes].Match(&before) || !slices.Contains(lineOptions, previous) && w.isProse(arg.text)
			if (wraps || !isText) && w.namesProgram(arg.text, wraps && !loose) {
				return w.union(from, w.guessing(c, func() stream { return w.script(arg.text, in) }))
			}
		case w.isProgram(arg.text, wraps):
			from = w.union(from, w.guessing(c, func() stream { return w.run(slices.Concat([]word{arg}, args[i+1:]), in) }))
			if !loose || w.manual.lookup(programName(arg.text)) == nil { // that one has searched the rest
				return from
			}
		}
		if !loose && !strings.Contains(arg.text, "=") {
			before.Operands = append(before.Operands, arg.text)
		}
	}
	return from
}

func (w *walker) guessing(c *Command, f func() stream) []*Command {
	return w.inside(c, false, func() stream {
		w.guessed = true
		return f()
	}).from
}

// isProgram reports whether a word names a program in the manual or, if anyName, could name any.
func (w *walker) isProgram(text string, anyName bool) bool {
	if text == "" || strings.Contains(text, "=") {
		return false
	}
	if anyName {
		return text[0]-'0' > 9
	}
	name := programName(text)
	return (!strings.Contains(text, "/") || strings.Contains(text, "bin/")) && (w.manual.lookup(name) != nil || w.manual.has(traitKnown, name))
}

// namesProgram reports whether any command on the first line of a text starts with a program.
func (w *walker) namesProgram(text string, anyName bool) bool {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	for command := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ';' || r == '&' || r == '|' }) {
		for first := range strings.FieldsSeq(strings.TrimLeft(command, " ({!")) {
			if !w.spend(stepCost) || w.isProgram(strings.Trim(first, `'"\`), anyName) {
				return true
			}
			if !strings.Contains(first, "=") && first != "do" && first != "then" {
				break
			}
		}
	}
	return false
}

// isProse reports whether a text has no option, path or operator, and starts as a sentence does.
func (w *walker) isProse(text string) bool {
	if strings.ContainsAny(text, "/\\~$`=<>|*\n") || strings.Contains(text, " -") || strings.Contains(text, "&&") {
		return false
	}
	words := strings.Fields(strings.ToLower(text[:strings.IndexAny(text+";", `;&"'`)]))
	return len(words) > 0 && !w.manual.has(traitQuotes, words[0]) &&
		slices.ContainsFunc(words, func(word string) bool { return w.manual.has(traitProse, word) })
}

// assignment binds a variable, and follows what may run with its value: a trap, or the value itself.
func (w *walker) assignment(name string, v variable) {
	if hasBlank(v.word) && w.manual.has(traitVariable, strings.ToLower(name)) {
		w.guessing(&Command{Name: name, Dir: w.dir}, func() stream { return w.script(v.text, stream{}) })
	}
	if slices.ContainsFunc(w.traps, func(t *trap) bool { return strings.Contains(t.code.text, name) }) {
		defer w.springTraps(0)
	}
	w.bind(name, v)
}
