package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call walks a simple command, with the assignments before it.
func (w *walker) call(x *syntax.CallExpr, in stream) stream {
	if len(x.Args) == 0 {
		w.assign(x.Assigns)
		return silence
	}
	w.sawRival, w.stdin = false, in
	args := w.fields(x.Args)
	ambiguous := w.sawRival && !w.useRival
	mark := len(w.undo)
	w.assign(x.Assigns)
	temporary := len(w.undo) - mark
	out := w.callWords(args, in)
	if len(w.undo) == mark+temporary { // otherwise it set variables that must last, as read does
		w.unwind(mark)
	}
	if ambiguous {
		w.useRival = true
		out = w.then(stream{from: out.from}, w.call(x, in))
		w.useRival = false
	}
	return out
}

func (w *walker) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		if a.Name != nil {
			w.assignment(a.Name.Value, w.evaluate(a))
		}
	}
}

func (w *walker) callWords(args []word, in stream) stream {
	if len(args) == 0 {
		return silence
	}
	if text, ok := w.aliases[args[0].text]; ok {
		w.expandAlias(text, args, in)
	}
	f := w.function(args[0].text)
	switch {
	case f == nil:
		return w.run(args, in)
	case !f.running:
		// The definition may be in a branch that did not run, leaving the program of that name.
		if w.manual.lookup(f.name) != nil {
			w.run(args, in)
		}
		return w.invoke(f, args[1:], in)
	}
	c := w.emit(f.name)
	if c.Unknown = true; w.background {
		c.Forks = "recursion"
	}
	return stream{from: []*Command{c}}
}

// expandAlias walks what a command is if the shell expands aliases, which not every shell does.
func (w *walker) expandAlias(text string, args []word, in stream) {
	outer := w.positional
	delete(w.aliases, args[0].text)
	w.positional = args[1:]
	w.script(text+` "$@"`, in)
	w.positional, w.aliases[args[0].text] = outer, text
}

// run starts the program args[0], and returns its output.
func (w *walker) run(args []word, in stream) stream {
	defer w.leave()
	if !w.enter() || len(args) == 0 || !w.spend(len(args)*8) {
		return stream{}
	}
	program, args := args[0], args[1:]
	c := w.emit(programName(program.text))
	c.usual = w.manual.usualName(c.Name)
	w.connect(c, in)
	c.Args = make([]string, len(args))
	for i, arg := range args {
		c.Args[i], c.Unknown, c.feeds = arg.text, c.Unknown || arg.unknown, w.union(c.feeds, arg.from)
	}
	if program.unknown || isGlob(program.text) && c.Name != "[" {
		c.Unknown, c.Opaque = true, strings.ContainsAny(c.Name, "$*?[{")
		w.execute(c, program.from)
	}
	out := stream{from: []*Command{c}}
	if strings.HasSuffix(program.text, ".py") && slices.Contains(c.Via, "uv") { // it needs no #! line there
		w.runFile(c, argument{word: program, rest: args}, in, roleCode)
	} else if strings.Contains(program.text, "/") {
		w.runFile(c, argument{word: program, rest: args}, in, shebang)
	}
	if c.usual == "find" {
		return w.find(c, args, out)
	}
	entry := w.manual.lookup(c.Name)
	var buffer [8]argument
	arguments := entry.explain(c, args, buffer[:0])
	w.apply(c, arguments)
	if inner, ok := w.start(c, arguments, in); ok {
		return inner
	}
	w.behind(c, args, in)
	if entry != nil && entry.readsFiles {
		w.tasks(c, arguments, args, in)
		w.goals(c, arguments, in)
		if w.manual.traits[traitClient].Match(c) {
			w.queries(c, args, in)
		}
	}
	if entry == nil || w.manual.traits[traitLaunches].Match(c) {
		out.from = w.union(w.guess(c, args, in), out.from)
	}
	w.builtin(c, args, in)
	out.text, out.known = w.printed(c, in)
	if c.usual == "ls" {
		out.names = listed(c)
	}
	if len(c.Writes) > 0 {
		w.record(c, in, out)
	}
	return out
}

// builtin follows the commands that change the shell's own state.
func (w *walker) builtin(c *Command, args []word, in stream) {
	switch c.usual {
	case "exit":
		w.springTraps(0)
	case "shopt":
		w.dotglob = w.dotglob || slices.Contains(c.Args, "dotglob")
	case "alias":
		for _, definition := range c.Operands {
			if name, text, ok := strings.Cut(definition, "="); ok {
				if w.aliases == nil {
					w.aliases = map[string]string{}
				}
				w.aliases[name] = text
			}
		}
	case "cd", "pushd", "popd":
		to := "~"
		if len(c.Operands) > 0 {
			to = c.Operands[0]
		}
		if to == "-" || c.Name == "popd" {
			to = cmp.Or(w.previous, "$OLDPWD")
		}
		w.dir, w.previous = w.resolve(to, w.dir), cmp.Or(w.dir, ".")
		w.fallback, w.mayStray = w.previous, false
		if _, made := w.files[w.dir]; made || w.errexit || w.dir == temporaryName {
			w.fallback = ""
		}
	case "read", "mapfile", "readarray":
		for _, name := range c.Operands {
			value := word{"$" + name, true, in.from}
			if len(in.names) == 1 {
				value.text = in.names[0].text
			} else if line := strings.TrimSpace(in.text); in.known && len(c.Operands) == 1 && !strings.Contains(line, "\n") {
				value.text, value.unknown = line, false
			}
			w.bind(name, variable{word: value})
		}
	case "unset":
		for _, name := range c.Operands {
			w.bind(name, variable{})
		}
	case "set":
		w.errexit = w.errexit || slices.Contains(c.Flags(), "-e") || slices.Contains(c.Args, "errexit")
		if at := slices.Index(c.Args, "--"); at >= 0 {
			w.positional = args[at+1:]
		}
	case "shift":
		if len(args) == 0 && len(w.positional) > 0 {
			w.positional = w.positional[1:]
		} else {
			w.positional = nil
		}
	case "printf":
		if len(args) > 2 && args[0].text == "-v" {
			text, known := w.printf(c.Args[2:])
			w.bind(args[1].text, variable{word: word{text, c.Unknown || !known, c.feeds}})
		}
	}
}

// programName turns /usr/bin/Git.exe into git. Case does not matter on macOS or Windows,
// and zsh takes =git for the path of git.
func programName(program string) string {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimPrefix(name, "="), ".exe")
}
