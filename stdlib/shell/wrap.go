package shell

import (
	"cmp"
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
			w.runFile(c, a.word, in, roleCode)
		case roleSource, roleStdin:
			out, ok = w.runFile(c, a.word, in, roleScript)
		case rolePatch:
			for _, file := range PatchedFiles(a.text + "\n" + in.text + w.files[w.resolve(a.text, c.Dir)].text) {
				w.touch(c, roleWrite, file)
			}
		case roleSetting:
			_, value, _ := strings.Cut(a.text, "=")
			if strings.Contains(value, " ") {
				w.guess(c, []word{{text: strings.TrimPrefix(value, "!")}}, stream{})
			}
		case roleHelper:
			w.inside(c, false, func() stream { return w.runText(c, a.word, stream{}) })
		case roleCommand, roleEach, roleScript, roleLine, rolePowerShell, roleEncoded:
			out, ok = w.wrapped(c, a, remote, in)
		}
	}
	return out, ok
}

func (w *walker) wrapped(c *Command, a argument, remote bool, in stream) (stream, bool) {
	if len(a.rest) == 0 && a.text == "" {
		if a.role != roleLine || !in.connected() {
			return stream{}, false
		}
		a.role, a.rest = roleCommand, []word{{text: "sh"}} // as ssh does without a command
	}
	c.Wraps = true
	out := w.inside(c, remote, func() stream {
		switch a.role {
		case roleCommand:
			return w.run(w.environment(a.rest), in)
		case roleEach:
			return w.each(c, a.rest, in)
		case roleScript:
			if w.positional = nil; len(a.rest) > 1 {
				w.positional = a.rest[1:]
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
	})
	if remote || len(out.from) == 0 {
		out.from = w.union(out.from, []*Command{c})
	}
	return out, true
}

// inside runs f as something that c starts.
func (w *walker) inside(c *Command, remote bool, f func() stream) stream {
	outer := w.via
	w.via = append(slices.Clip(outer), c.Name)
	defer func() { w.via = outer }()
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
		w.bind(name, variable{word: word{value, args[0].unknown, args[0].from}})
		args = args[1:]
	}
	return args
}

func (w *walker) execute(c *Command, from []*Command) {
	c.executes, c.feeds = w.union(c.executes, from), w.union(c.feeds, from)
}

// runText walks shell code that c runs. Stand-ins in it parse as variables, and so stay unknown.
func (w *walker) runText(c *Command, code word, in stream) stream {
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

// runFile follows the file that c runs, or its standard input, as far as the script spelled it out.
func (w *walker) runFile(c *Command, name word, in stream, language role) (stream, bool) {
	code := in
	if name.text != "" && name.text != "-" && name.text != "/dev/stdin" {
		c.File = w.resolve(name.text, c.Dir)
		c.Paths, code = append(c.Paths, c.File), w.content(c.File)
	} else if in = (stream{}); !code.connected() {
		return in, false
	} else if c.File = code.file; !code.known && code.file == "" {
		c.Unknown, c.Opaque = true, true
	}
	w.execute(c, code.from)
	if !code.known {
		return stream{}, false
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

// placeholder stands for a name that xargs or find fills in.
const placeholder = "{}"

// each walks the command that xargs or parallel builds from its input.
func (w *walker) each(c *Command, template []word, in stream) stream {
	items := in.names
	if at := slices.IndexFunc(template, func(x word) bool { return x.text == ":::" }); at >= 0 {
		template, items = template[:at], template[at+1:]
	}
	if items == nil && in.known {
		for text := range strings.FieldsSeq(in.text) {
			if w.spend(stepCost) {
				items = append(items, word{text: text})
			}
		}
	}
	if len(items) == 0 {
		items = []word{{text: placeholder, unknown: true}}
	}
	items = slices.Clone(items)
	for i := range items {
		items[i].from = in.from
	}
	marker := placeholder
	for _, o := range c.options {
		if o.name == "-I" || o.name == "-J" {
			marker = cmp.Or(o.value, marker)
		}
	}
	args := w.fill(template, marker, items)
	if len(template) == 1 && strings.Contains(template[0].text, " ") { // parallel takes a shell line
		return w.runText(c, w.join(args), stream{})
	}
	return w.run(args, stream{})
}

// fill puts items where a template has the marker, or else at its end.
func (w *walker) fill(template []word, marker string, items []word) (args []word) {
	filled := false
	for _, x := range template {
		switch {
		case x.text == marker && w.spend(stepCost*len(items)):
			args, filled = append(args, items...), true
		case strings.Contains(x.text, marker) && w.spend(strings.Count(x.text, marker)*len(items[0].text)):
			x.text = strings.ReplaceAll(x.text, marker, items[0].text)
			x.unknown, x.from = x.unknown || items[0].unknown, w.union(x.from, items[0].from)
			args, filled = append(args, x), true
		default:
			args = append(args, x)
		}
	}
	if !filled {
		args = append(args, items...)
	}
	return args
}

// maxGuessed is how far into an unknown program's arguments a command is looked for.
const maxGuessed = 8

// guess looks for a known command among the arguments of an unknown program, which may be a wrapper.
func (w *walker) guess(c *Command, args []word, in stream) {
	for i, arg := range args[:min(len(args), maxGuessed)] {
		first, _, isLine := strings.Cut(arg.text, " ")
		if isLine && i > 0 && isOption(args[i-1].text) && !slices.Contains([]string{"--", "-c", "--cmd", "--command", "--exec", "--run"}, args[i-1].text) {
			continue // the value of an option such as --message
		}
		if strings.Contains(first, "/") && !strings.Contains(first, "bin/") || w.manual.lookup(programName(first)) == nil {
			continue
		}
		w.inside(c, false, func() stream {
			if w.guessed = true; isLine {
				return w.script(arg.text, in)
			}
			return w.run(args[i:], in)
		})
		return
	}
}
