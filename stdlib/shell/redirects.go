package shell

import (
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirected runs a statement with its redirects in place.
func (w *walker) redirected(s *syntax.Stmt, in stream) stream {
	if len(s.Redirs) == 0 {
		return w.compound(s.Cmd, in)
	}
	outputs := make([]*syntax.Redirect, 0, 4)
	for _, r := range s.Redirs {
		if calledName(s) == "exec" && r.N != nil {
			w.open(r)
		}
		if r.Op == syntax.DplIn || r.Op == syntax.DplOut {
			if opened := w.descriptors[w.joined(r.Word).text]; opened != nil {
				r = &syntax.Redirect{Op: opened.Op, Word: opened.Word, Hdoc: opened.Hdoc}
			}
		}
		switch r.Op {
		case syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			in = w.input(r)
		case syntax.RdrInOut:
			in, outputs = w.input(r), append(outputs, r)
		case syntax.DplIn:
		default:
			outputs = append(outputs, r)
		}
	}
	start, dir := len(w.commands), w.dir
	out := w.compound(s.Cmd, in)
	if len(w.commands) == start || len(out.from) == 0 {
		bare := w.emit("")
		w.connect(bare, in)
		out.from = []*Command{bare}
	}
	written := out
	for _, r := range outputs {
		if w.output(r, written, dir) && (r.N == nil || r.N.Value == "1") {
			out = silence
		}
	}
	return out
}

// open remembers a descriptor that exec opens for the rest of the script.
func (w *walker) open(r *syntax.Redirect) {
	number := r.N.Value
	if name, ok := strings.CutPrefix(number, "{"); ok { // the shell picks the number
		number = strconv.Itoa(10 + len(w.descriptors))
		w.bind(strings.TrimSuffix(name, "}"), variable{word: word{text: number}})
	}
	if number == "1" || number == "2" {
		return
	}
	if w.descriptors == nil {
		w.descriptors = map[string]*syntax.Redirect{}
	}
	w.descriptors[number] = r
}

// content returns what the script has put in a file, or behind a descriptor that the path names.
func (w *walker) content(file string) stream {
	if dir, number := path.Split(file); strings.HasSuffix(dir, "/fd/") && w.descriptors[number] != nil {
		defer w.leave()
		if r := w.descriptors[number]; w.enter() {
			return w.input(r)
		}
	}
	return w.files[file]
}

func (w *walker) input(r *syntax.Redirect) stream {
	var text word
	switch {
	case r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut:
		name := w.joined(r.Word)
		file := w.resolve(name.text, w.dir)
		in := w.content(file)
		in.file, in.remote, in.from = file, w.remote, w.union(in.from, name.from)
		return in
	case r.Op == syntax.WordHdoc:
		text = w.concat(w.joined(r.Word), word{text: "\n"})
	case r.Hdoc == nil:
	case r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`): // a quoted delimiter
		text.text = r.Hdoc.Lit()
	default:
		text = w.quoted(r.Hdoc.Parts, "$`\\")
	}
	return stream{text: text.text, known: true, from: text.from}
}

// output sends data where r points, and reports whether that takes it from standard output.
func (w *walker) output(r *syntax.Redirect, data stream, dir string) bool {
	if p, ok := r.Word.Parts[0].(*syntax.ProcSubst); ok && len(r.Word.Parts) == 1 {
		w.processSubstitution(p, data)
		return true
	}
	name := w.joined(r.Word)
	if r.Op == syntax.DplOut && strings.Trim(name.text, "0123456789-") == "" {
		return false
	}
	file := w.resolve(name.text, dir)
	if w.stopped || isStandardStream(file) {
		return file == "/dev/null"
	}
	writer := data.from[len(data.from)-1]
	writer.Unknown = writer.Unknown || name.unknown
	if host := socketHost(file); host != "" {
		writer.Hosts = append(writer.Hosts, host)
	}
	writer.Writes, writer.Paths = append(writer.Writes, file), append(writer.Paths, file)
	writer.redirects = append(writer.redirects, redirect{r.Op.String(), file})
	appends := r.Op == syntax.AppOut || r.Op == syntax.AppAll
	if !appends && r.Op != syntax.RdrInOut {
		w.threaten(writer, name, dir, false)
	}
	if appends || w.conditional {
		if before, ok := w.files[file]; ok {
			data = w.then(before, data)
			data.appended, data.copyOf = before.appended, before.copyOf
		} else {
			data.appended = appends
		}
	}
	w.store(file, data)
	return true
}

// connect makes in the standard input of c.
func (w *walker) connect(c *Command, in stream) {
	w.spend(len(in.text))
	c.Input, c.feeds = in.text, w.union(c.feeds, in.from)
	if in.file == "" || isStandardStream(in.file) {
		return
	}
	if host := socketHost(in.file); host != "" {
		c.Hosts = append(c.Hosts, host)
	}
	c.Reads, c.Paths = append(c.Reads, in.file), append(c.Paths, in.file)
	c.redirects = append(c.redirects, redirect{"<", in.file})
	c.Unknown = c.Unknown || strings.Contains(in.file, "$")
}

// store remembers what the script put in a file, and that it is in the file's folder.
func (w *walker) store(file string, data stream) {
	if w.files == nil {
		w.files = map[string]stream{}
	}
	data.file = ""
	w.files[file] = data
	if dir := path.Dir(file); dir != w.dir && dir != "." {
		w.files[dir] = stream{from: w.union(w.files[dir].from, data.from)}
	}
}

// isStandardStream reports whether a path is not a file, but one of the process's own streams.
func isStandardStream(file string) bool {
	name, ok := strings.CutPrefix(file, "/dev/")
	return ok && (name == "null" || name == "tty" || strings.HasPrefix(name, "std") || strings.HasPrefix(name, "fd/"))
}

// socketHost returns the host in one of bash's /dev/tcp/HOST/PORT.
func socketHost(file string) string {
	if !strings.HasPrefix(file, "/dev/tcp/") && !strings.HasPrefix(file, "/dev/udp/") {
		return ""
	}
	host, _, _ := strings.Cut(file[len("/dev/tcp/"):], "/")
	return strings.ToLower(host)
}
