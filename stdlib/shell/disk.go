package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const (
	maxFiles     = 64 // that one script has read
	maxFileDepth = 8  // files that run one another
	roomForFiles = 5  // by which the limits on commands and paths are multiplied
)

// A Disk shows the files that a script runs.
type Disk interface {
	// Text returns a file's contents. The error is [fs.ErrNotExist] where there is nothing to read.
	Text(file string) (string, error)
	// Committed reports whether a file is in the latest commit, unchanged.
	Committed(file string) bool
	// Folders returns the names of the folders in one.
	Folders(dir string) []string
}

// Follow returns what a parse would have given if it could have read the files that its commands run.
// Where they run none, that is the same list.
func Follow(commands []*Command, disk Disk) []*Command {
	for _, c := range commands {
		if c.unread != nil {
			return c.unread.walk(disk)
		}
	}
	return commands
}

// RunsFile reports whether [Follow] would look for a file on c's account.
func (c *Command) RunsFile() bool { return c.unread != nil }

// A source is a file that commands are written in.
type source struct {
	file, text string
	committed  bool
}

// onDisk reports whether the files that c names can be looked for. If they only cannot yet, it notes that.
func (w *walker) onDisk(c *Command, remote bool) bool {
	if w.disk == nil && !remote {
		again := w.job
		c.unread = &again
	}
	return w.disk != nil && !remote && !w.stopped
}

// load returns a file as the script has left it so far. One that is there and cannot be read is a problem.
func (w *walker) load(file string) (source, bool) {
	written, touched := w.files[file]
	if written.known && !written.appended {
		return source{file: file, text: written.text}, true
	}
	original := file
	if written.copyOf != "" {
		original = written.copyOf
	}
	if !path.IsAbs(original) && !hasDrive(original) || isStandardStream(original) {
		return source{}, false
	}
	s, seen := w.loaded[original]
	if !seen {
		text, err := w.disk.Text(original)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return source{file: file, text: written.text}, written.known
		case err != nil:
			w.problem("a file that it runs cannot be read (" + err.Error() + ")")
			return source{}, false
		case len(w.loaded) == maxFiles:
			w.stop(fmt.Sprintf("it runs more than the limit of %d files", maxFiles))
			return source{}, false
		}
		s = source{original, text, w.disk.Committed(original)}
		w.loaded[original] = s
	}
	return source{file, s.text + written.text, s.committed && !touched}, true
}

// loadInput returns the files whose contents make up a stream.
func (w *walker) loadInput(c *Command, in stream) (all []source) {
	files := []string{in.file}
	if in.file == "" {
		if len(in.from) != 1 || in.from[0].usual != "cat" || in.known {
			return nil
		}
		files, in.remote = in.from[0].Reads, in.from[0].Remote
	}
	for _, file := range files {
		if w.onDisk(c, in.remote) {
			if s, ok := w.load(file); ok {
				all = append(all, s)
			}
		}
	}
	return all
}

// within runs f as the part of a file that is named. A part that starts itself in the same way is walked once.
func (w *walker) within(s source, part string, f func() stream) stream {
	name := s.file + "\x00" + part + "\x00" + w.dir
	if slices.Contains(w.running, name) {
		return stream{}
	}
	if len(w.running) == maxFileDepth {
		w.stop(fmt.Sprintf("its scripts run one another deeper than the limit of %d levels", maxFileDepth))
		return stream{}
	}
	outer := w.source
	w.source, w.running = s, append(w.running, name)
	defer func() { w.source, w.running = outer, w.running[:len(w.running)-1] }()
	return f()
}

// runSource walks a file that c runs with some arguments.
func (w *walker) runSource(c *Command, s source, args []word, in stream, language role) {
	interpreter := c.Name
	if language == shebang {
		if interpreter, language = interpreterOf(s.text), roleCode; strings.HasSuffix(interpreter, "sh") {
			language = roleScript
		}
	}
	w.inside(c, false, func() stream {
		return w.within(s, w.join(args).text, func() stream {
			if language == roleCode {
				program := w.emit(interpreter)
				program.usual, program.File, program.feeds = w.manual.usualName(interpreter), s.file, c.feeds
				w.inline(program, word{text: s.text}, in)
				return stream{}
			}
			return w.runShellFile(c, s, args, in)
		})
	})
}

func (w *walker) runShellFile(c *Command, s source, args []word, in stream) stream {
	sourced := c.Name == "source" || c.Name == "." || c.Name == "eval"
	positional, functions, self := w.positional, len(w.functions), w.lookup("BASH_SOURCE")
	if !sourced {
		w.bind("0", variable{word: word{text: s.file}})
		w.conditional = false // if it runs at all, it runs from the top
	}
	if !sourced || len(args) > 0 {
		w.positional = append([]word{}, args...)
	}
	w.bind("BASH_SOURCE", variable{word: word{text: s.file}})
	traps := len(w.traps)
	out := w.script(s.text, in)
	if !sourced {
		w.springTraps(min(traps, len(w.traps)))
		w.uncalledFunctions(functions)
		w.functions = w.functions[:functions]
	}
	w.positional = positional
	w.bind("BASH_SOURCE", variable{word: self})
	return out
}

// interpreterOf returns the program that a file's first line names, and sh if it names none.
func interpreterOf(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	if line, ok := strings.CutPrefix(first, "#!"); ok {
		for field := range strings.FieldsSeq(line) {
			if name := programName(field); name != "env" && !isOption(field) && !strings.Contains(field, "=") {
				return name
			}
		}
	}
	return "sh"
}

// queries adds to a client's input the files of statements that it is given, and those that they include.
func (w *walker) queries(c *Command, args []word, in stream) {
	sources := w.loadInput(c, in)
	include := func(name string) {
		if name != "-" && w.onDisk(c, w.remote) {
			file := w.resolve(name, c.Dir)
			if s, ok := w.load(file); ok && !slices.ContainsFunc(sources, func(s source) bool { return s.file == file }) {
				sources = append(sources, s)
			}
		}
	}
	for _, name := range c.queryFiles {
		include(name)
	}
	texts := []string{in.text}
	for _, arg := range args {
		if texts = append(texts, arg.text); arg.unknown {
			sources = append(sources, w.loadInput(c, stream{from: arg.from})...)
		}
	}
	for _, text := range texts {
		for _, match := range consoleInclude.FindAllStringSubmatch(text, maxFiles) {
			include(match[1])
		}
	}
	for i := 0; i < len(sources) && w.spend(len(sources[i].text)); i++ {
		s := sources[i]
		if s.text != in.text {
			c.Input += "\n" + s.text + ";"
		}
		for _, match := range consoleInclude.FindAllStringSubmatch(s.text, maxFiles) {
			include(match[1])
			include(path.Join(path.Dir(s.file), match[1]))
		}
		if consoleEscape.MatchString(s.text) {
			w.within(s, "", func() stream { w.console(c, s.text); return stream{} })
		}
	}
}
