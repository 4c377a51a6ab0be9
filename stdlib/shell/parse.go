package shell

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// The limits keep the time spent linear in the script's size, whatever the script says.
const (
	maxScript   = 2 << 20 // bytes
	maxCommands = 1000
	maxPaths    = 5000
	maxDepth    = 64       // statements, substitutions and wrappers inside one another
	maxWork     = 16 << 20 // bytes of text produced or parsed, with stepCost for each word and statement
	stepCost    = 128
)

// Parse is like [Manual.Parse] with an empty manual: it follows the shell's own grammar, and no wrapper.
func Parse(script, cwd, home string) []*Command { return new(Manual).Parse(script, cwd, home) }

// Parse returns the commands of a bash or zsh script, in the order in which they start, as far as
// the manual explains them. The folders cwd and home may be empty: paths then stay relative, or
// start with "~". If the script is invalid or past a limit, a Command has a Problem.
func (m *Manual) Parse(script, cwd, home string) []*Command {
	return job{m, script, cwd, home, (*walker).script}.walk(nil)
}

// ParsePowerShell is like [Manual.Parse] for PowerShell and cmd.exe.
func (m *Manual) ParsePowerShell(script, cwd, home string) []*Command {
	return job{m, script, cwd, home, (*walker).powerShell}.walk(nil)
}

// A job is a script to walk.
type job struct {
	manual              *Manual
	text, cwd, userHome string
	read                func(*walker, string, stream) stream
}

func (j job) walk(disk Disk) []*Command {
	w := &walker{job: j, disk: disk}
	if disk != nil {
		w.loaded = map[string]source{}
	}
	w.home = Resolve(j.userHome, "", "")
	w.dir = Resolve(j.cwd, "", w.home)
	if len(j.text) > maxScript {
		w.stop(fmt.Sprintf("it is longer than the limit of %d MiB", maxScript>>20))
		return w.commands
	}
	j.read(w, j.text, stream{})
	w.springTraps(0)
	w.uncalledFunctions(0)
	return w.commands
}

// A walker follows one script.
type walker struct {
	scope
	job
	commands []*Command
	origin   origin

	variables   map[string]variable
	undo        []binding // earlier values, for leaving a subshell
	values      *value
	assigned    []string
	functions   []*function
	aliases     map[string]string
	files       map[string]stream // what the script wrote, by path
	descriptors map[string]*syntax.Redirect

	disk    Disk
	loaded  map[string]source // from it, by path
	source  source            // of the statement being walked
	running []string          // the files around that

	moves  []move
	unsure int // how many of the moves may have failed

	depth, work, paths int
	stdin              stream // of the command whose arguments are being expanded
	stopped            bool
	sawRival           bool // an expansion met a variable that has two possible values
	useRival           bool
}

// A scope is what a subshell inherits and cannot change for its parent.
type scope struct {
	dir, home   string
	previous    string // the directory before the last cd
	fallback    string // where the script still is if that cd failed
	mayStray    bool   // it would have gone on all the same
	errexit     bool   // set -e
	dotglob     bool   // * matches hidden names
	via         []string
	caller      *Command // the last of those
	operator    string   // before the statement being walked
	positional  []word   // $1 and on; nil if unknown
	traps       []*trap
	remote      bool
	guessed     bool
	conditional bool // this may not run
	background  bool
	endless     bool // in a loop that never ends and never waits
}

// A stream is what is known of the data in a pipe, file or variable.
type stream struct {
	text  string
	known bool       // text is all of it
	from  []*Command // who produced it
	file  string     // the file redirected into it
	names []word     // the paths that it lists

	remote   bool   // file is on another machine
	appended bool   // text comes after what the file held before the script
	copyOf   string // the file on disk that it was copied from
}

func (s stream) connected() bool { return s.known || len(s.from) > 0 || s.file != "" }

// then returns s followed by next.
func (w *walker) then(s, next stream) stream {
	if s.known && s.text == "" && len(s.from) == 0 {
		return next
	}
	joined := stream{known: s.known && next.known, from: w.union(s.from, next.from)}
	if joined.known && w.spend(len(s.text)+len(next.text)) {
		joined.text = s.text + next.text
	}
	return joined
}

func (w *walker) union(a, b []*Command) []*Command {
	switch {
	case len(a) == 0:
		return b
	case len(b) == 0 || !w.spend(8*(len(a)+len(b))):
		return a
	}
	return append(a[:len(a):len(a)], b...)
}

type parser struct {
	bash, zsh *syntax.Parser
	source    strings.Reader
}

var parsers = sync.Pool{New: func() any {
	return &parser{bash: syntax.NewParser(), zsh: syntax.NewParser(syntax.Variant(syntax.LangZsh))}
}}

// parse returns the statements before the first error too, since a shell runs those.
// Hosts run the user's own shell, so what either bash or zsh accepts is valid.
func parse(script string) ([]*syntax.Stmt, error) {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.source.Reset(script)
	file, err := p.bash.Parse(&p.source, "")
	if err != nil {
		p.source.Reset(script)
		if other, err := p.zsh.Parse(&p.source, ""); err == nil {
			return other.Stmts, nil
		}
	}
	return file.Stmts, err
}

func (w *walker) script(text string, in stream) stream {
	if !w.spend(len(text)) {
		return stream{}
	}
	text = strings.TrimPrefix(text, "\ufeff")
	defer w.from(w.from(origin{in: &listing{text, w.origin}}))
	stmts, err := parse(text)
	out := w.list(stmts, in)
	if err != nil && !w.guessed {
		w.problem(cmp.Or(w.source.file, "it") + " is not valid shell (" + err.Error() + ")")
	}
	return out
}

// subshell runs f, and then forgets what it did to the directory and the variables.
func (w *walker) subshell(f func() stream) stream {
	outer, mark := w.scope, len(w.undo)
	out := f()
	w.springTraps(min(len(outer.traps), len(w.traps)))
	w.scope = outer
	w.unwind(mark)
	return out
}

func (w *walker) emit(name string) *Command {
	c := &Command{
		Name: name, Dir: w.dir, Via: w.via, caller: w.caller, Remote: w.remote, Guessed: w.guessed,
		Operator: w.operator, values: w.values, moves: w.moves, unsure: w.unsure,
		Env: w.assigned[:len(w.assigned):len(w.assigned)], origin: w.origin,
		Script: w.source.file, Committed: w.source.committed,
	}
	if w.background && w.endless {
		c.Forks = "loop"
	}
	if limit := w.room(maxCommands); len(w.commands) >= limit {
		w.stop(fmt.Sprintf("it has more than the limit of %d commands", limit))
	}
	if !w.stopped {
		w.commands = append(w.commands, c)
	}
	return c
}

// room returns a limit, which is higher once a file has been read.
func (w *walker) room(limit int) int {
	if len(w.loaded) > 0 {
		return limit * roomForFiles
	}
	return limit
}

func (w *walker) problem(why string) {
	if !w.stopped {
		w.commands = append(w.commands, &Command{Unknown: true, Problem: why, Script: w.source.file, Committed: w.source.committed})
	}
}

func (w *walker) stop(why string) {
	w.problem(why)
	w.stopped = true
}

// spend counts work, and reports whether the walk may go on.
func (w *walker) spend(bytes int) bool {
	if w.work += bytes; w.work > maxWork && !w.stopped {
		w.stop(fmt.Sprintf("it expands to more than the limit of %d MiB", maxWork>>20))
	}
	return !w.stopped
}

// enter goes one level deeper, and reports whether the walk may go on. The caller defers leave.
func (w *walker) enter() bool {
	if w.depth++; w.depth > maxDepth {
		w.stop(fmt.Sprintf("it nests deeper than the limit of %d levels", maxDepth))
	}
	return w.spend(stepCost)
}

func (w *walker) leave() { w.depth-- }
