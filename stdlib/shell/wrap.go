package shell

import (
	"regexp"
	"slices"
	"strings"
)

// start walks whatever c itself starts. It reports whether the stream returned is c's output.
func (w *walker) start(c *Command, arguments []argument, in stream) (out stream, ok bool) {
	remote := false
	for _, a := range arguments {
		switch a.role {
		case roleHost, roleTarget:
			remote = true
		case roleCode:
			w.inline(c, a.word, in)
		case roleProgram:
			w.runFile(c, a, in, roleCode)
			w.guess(c, a.rest, in)
		case roleEdits:
			w.edits(c, a.text)
		case roleSource, roleStdin:
			out, ok = w.runFile(c, a, in, roleScript)
			w.guess(c, a.rest, in)
		case rolePatch:
			for _, file := range PatchedFiles(a.text + "\n" + in.text + w.files[w.resolve(a.text, c.Dir)].text) {
				w.touch(c, roleWrite, file)
			}
		case roleSetting:
			w.setting(c, a.text)
		case roleHook:
			w.hook(c, a.text)
		case roleAlias:
			w.shorthand(c, a.text)
		case roleSplit:
			out, ok = w.wrap(c, remote, func() stream { return w.resplit(c, a.rest, in) }), true
		case roleLogin:
			for len(a.rest) > 0 && !isOption(a.rest[0].text) {
				a.rest = a.rest[1:]
			}
			out, ok = w.wrap(c, remote, func() stream { return w.run(slices.Concat([]word{{text: "sh"}}, a.rest), in) }), true
		case roleTrap:
			w.setTrap(c, a.word)
		case roleEach, roleFound, roleJobs:
			if ok = len(a.rest) > 0 || a.role == roleJobs; ok {
				out = w.wrap(c, remote, func() stream { return w.each(c, a, arguments, in) })
			}
		case roleHelper:
			w.inside(c, false, func() stream { return w.runText(c, a.word, stream{}) })
		case roleCommand, roleShell, roleScript, roleLine, rolePowerShell, roleEncoded:
			out, ok = w.wrapped(c, a, remote, in)
		}
	}
	return out, ok
}

// splitComment is the part of env's -S string that it ignores.
var splitComment = regexp.MustCompile(`(?s)(?:^|\s)#.*|\\c.*`)

// resplit runs c's program again, with the first of args split into words as env -S does.
func (w *walker) resplit(c *Command, args []word, in stream) stream {
	line := args[0]
	line.text = c.program() + " " + strings.ReplaceAll(splitComment.ReplaceAllString(line.text, ""), `\_`, " ") + ` "$@"`
	w.positional = args[1:]
	return w.runText(c, line, in)
}

// behind walks what c may run by a habit of its program, which no role of an argument shows.
func (w *walker) behind(c *Command, args []word, in stream) {
	if w.manual.traits[traitAssigns].Match(c) {
		for _, operand := range c.Operands {
			if strings.Contains(operand, "=") {
				w.setting(c, operand)
			}
		}
	}
	if w.manual.traits[traitConsole].Match(c) {
		for _, arg := range args {
			w.console(c, arg.text)
		}
		w.console(c, in.text)
	}
	if program, sub, ok := strings.Cut(c.usual, "-"); ok && w.manual.has(traitDispatches, program) {
		w.inside(c, false, func() stream { return w.run(slices.Concat([]word{{text: program}, {text: sub}}, args), in) })
	}
}

func (w *walker) wrapped(c *Command, a argument, remote bool, in stream) (stream, bool) {
	if len(a.rest) == 0 && a.text == "" {
		switch {
		case !in.connected():
			return stream{}, false
		case a.role == roleLine || a.role == roleShell:
			a.role, a.rest = roleCommand, []word{{text: "sh"}} // as ssh does without a command
		case a.role == rolePowerShell:
			a.rest = []word{{text: "-"}}
		default:
			return stream{}, false
		}
	}
	return w.wrap(c, remote, func() stream {
		switch a.role {
		case roleCommand, roleShell:
			if a.role == roleShell && len(a.rest) == 1 {
				return w.runText(c, a.rest[0], in)
			}
			return w.run(w.environment(a.rest), in)
		case roleScript:
			if w.positional = nil; len(a.rest) > 0 {
				w.positional = a.rest[1:]
				w.bind("0", variable{word: a.rest[0]})
			}
			return w.runText(c, a.word, in)
		case roleLine:
			return w.runText(c, w.join(a.rest), in)
		case roleEncoded:
			text, ok := decodeUTF16(a.text)
			c.Opaque = c.Opaque || !ok
			return w.powerShell(text, in)
		}
		line := w.join(a.rest)
		if line.text == "-" {
			line = word{in.text, !in.known, in.from}
		}
		w.execute(c, line.from)
		return w.powerShell(line.text, in)
	}), true
}

// wrap runs f as the command that c wraps, and returns its output.
func (w *walker) wrap(c *Command, remote bool, f func() stream) stream {
	c.Wraps = true
	out := w.inside(c, remote, f)
	if remote || len(out.from) == 0 {
		out.from = w.union(out.from, []*Command{c})
	}
	return out
}

// inside runs f as something that c starts.
func (w *walker) inside(c *Command, remote bool, f func() stream) stream {
	outer, caller := w.via, w.caller
	w.via, w.caller = append(slices.Clip(outer), c.program()), c
	defer func() { w.via, w.caller = outer, caller }()
	switch c.Name {
	case "eval", "source", ".", "command", "builtin": // these stay in the same shell
		return f()
	}
	return w.subshell(func() stream {
		if w.dir = c.Dir; remote {
			w.dir, w.home, w.remote = "", "", true
		}
		return f()
	})
}

// environment binds the NAME=value words that env and sudo take, and returns the words after them.
func (w *walker) environment(args []word) []word {
	for len(args) > 0 {
		name, value, ok := strings.Cut(args[0].text, "=")
		if args[0].text != "-" && (!ok || strings.Contains(name, "/")) {
			break
		}
		w.assignment(name, variable{word: word{value, args[0].unknown, args[0].from}})
		args = args[1:]
	}
	return args
}

func (w *walker) execute(c *Command, from []*Command) {
	c.executes, c.feeds = w.union(c.executes, from), w.union(c.feeds, from)
}

// runText walks shell code that c runs. Stand-ins in it parse as variables, and so stay unknown.
func (w *walker) runText(c *Command, code word, in stream) stream {
	if code.text == "$(…)" {
		for _, s := range w.loadInput(c, stream{from: code.from}) {
			w.runSource(c, s, nil, in, roleScript)
		}
	}
	if code.unknown {
		code.text = strings.NewReplacer("$(…)", "${_}", "$((…))", "${_}").Replace(code.text)
		w.bind("_", variable{word: word{"$(…)", true, code.from}})
	}
	if code.text == placeholder {
		c.Unknown, c.Opaque = true, true
		w.execute(c, code.from)
		return stream{}
	}
	if !code.unknown {
		w.execute(c, code.from)
	}
	return w.script(code.text, in)
}

// shebang is the language of a file that is run by its own name.
const shebang = roleAny

// runFile follows the file that c runs, or its standard input, as far as the script spelled it out or the disk shows it.
func (w *walker) runFile(c *Command, name argument, in stream, language role) (stream, bool) {
	code := in
	if name.text != "" && name.text != "-" && name.text != "/dev/stdin" {
		c.File = w.resolve(name.text, c.Dir)
		c.Paths, code = append(c.Paths, c.File), w.content(c.File)
		if !isStandardStream(c.File) {
			code.file, code.remote = c.File, w.remote
		}
	} else if in = (stream{}); !code.connected() {
		return in, false
	} else if c.File = code.file; !code.known && code.file == "" {
		c.Unknown, c.Opaque = true, true
	}
	w.execute(c, code.from)
	if !code.known || code.appended {
		sources := w.loadInput(c, code)
		for _, s := range sources {
			w.runSource(c, s, name.rest, in, language)
		}
		if !code.known || len(sources) > 0 {
			return stream{}, false
		}
	}
	if first, _, _ := strings.Cut(code.text, "\n"); language == roleCode ||
		language == shebang && strings.HasPrefix(first, "#!") && !strings.Contains(first, "sh") {
		w.inline(c, word{text: code.text}, in)
		return stream{}, false
	}
	c.Wraps = true
	out := w.inside(c, false, func() stream { return w.script(code.text, in) })
	return out, len(out.from) > 0
}
