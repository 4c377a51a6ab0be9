package ruling

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// A draft is one way to say "calls like this one".
type draft struct {
	name   string
	ranges string   // the rule's options that say what it ranges over or covers
	lines  []string // of its condition, all of which must hold
	cited  []any    // what it copies from the call
}

// cite returns a value of the call as CEL.
func (d *draft) cite(value any) string {
	d.cited = append(d.cited, value)
	return literal(value)
}

func (d *draft) condition() string { return strings.Join(d.lines, continued+"&& ") }

func (d *draft) require(conditions ...string) {
	d.lines = append(d.lines, strings.Join(conditions, " && "))
}

// drafts returns the ways to try, narrowest first.
func (j *job) drafts() []*draft {
	like := &j.like
	switch {
	case j.Verb == Deny:
		return []*draft{j.denial()}
	case !j.readable():
		return []*draft{j.allowance(nil)}
	case len(like.Active) == 0 || len(like.Active) == len(like.Commands):
		return []*draft{j.allowance(like.Commands)}
	}
	return []*draft{j.allowance(like.Active), j.allowance(like.Commands)}
}

// readable reports whether the call is a script, all of whose commands were made out.
func (j *job) readable() bool {
	return len(j.like.Commands) > 0 && !slices.ContainsFunc(j.like.Commands, func(c *shell.Command) bool { return c.Problem != "" })
}

// allowance names the given commands, or else the whole call, by all that could make it act on something else.
func (j *job) allowance(commands []*shell.Command) *draft {
	d, like := j.begin(), &j.like
	context := "call.context == []"
	if len(like.Context) > 0 {
		context = "sets.contains(" + d.cite(like.Context) + ", call.context)"
	}
	d.require("call.tool == "+d.cite(j.record.Event.Tool), "call.target == "+d.cite(like.Target), context)
	var ways []string
	for _, c := range commands {
		ways = append(ways, "c.exact == "+d.cite(c.Exact())+" && c.callers == "+d.cite(c.Callers())+" && "+j.inFolder(d, "c.dir", c.Dir))
	}
	if len(commands) > 0 {
		d.ranges = ":each c :in call.commands"
		d.require(either(ways))
		if slices.ContainsFunc(commands, unresolved) { // other scripts would read the same, and give it other values
			d.require("call.command == " + d.cite(like.Script))
		}
	} else if like.Script != "" {
		d.ranges = ":covers call"
		d.require("call.command == "+d.cite(like.Script), j.inFolder(d, "call.dir", like.Dir))
	}
	return j.christen(d)
}

func unresolved(c *shell.Command) bool { return c.Unknown || strings.Contains(c.Dir, "$") }

// inFolder holds a command to the folder in which it ran, since its paths start there. In any project, that is any of the project's.
func (j *job) inFolder(d *draft, field, dir string) string {
	if j.Everywhere && dir != "" && shell.Within(dir, j.like.Root) {
		return field + ".within(call.root)"
	}
	return field + " == " + d.cite(dir)
}

// denial errs the other way: what it names is stopped behind any wrapper, and through any tool.
func (j *job) denial() *draft {
	d, like := j.begin(), &j.like
	culprits, each := j.culprits()
	var runs []string
	for _, c := range culprits {
		if c.Bare() {
			runs = append(runs, "call.commands.exists(c, c.line == "+d.cite(c.String())+")")
		} else {
			runs = append(runs, "call.commands.exists(c, c.exact == "+d.cite(c.Exact())+")")
		}
	}
	switch {
	case each:
		d.require(either(runs))
	case len(runs) > 0:
		d.lines = append(d.lines, distinct(runs)...)
	case like.Script != "":
		d.require("call.command == " + d.cite(like.Script))
	case len(like.Paths) > 0:
		d.require("call.kind == "+d.cite(like.Kind), "sets.contains(call.paths, "+d.cite(like.Paths)+")")
	default:
		d.require("call.tool == "+d.cite(j.record.Event.Tool), "call.target == "+d.cite(like.Target))
	}
	return j.christen(d)
}

// culprits returns the commands that rules object to, each of which is to be stopped. If there are none, it is not
// known which the user minds, and it returns those that are to be stopped when they come together.
func (j *job) culprits() (commands []*shell.Command, each bool) {
	if !j.readable() {
		return nil, false
	}
	for _, m := range j.like.Rules {
		if m.Action != wire.Proceed {
			commands = append(commands, m.Commands...)
		}
	}
	if each = len(commands) > 0; !each {
		commands = j.like.Active
	}
	if len(commands) == 0 {
		commands = j.like.Commands
	}
	var typed []*shell.Command
	for _, c := range commands {
		for (c.Script != "" || c.Guessed) && c.Caller() != nil {
			c = c.Caller()
		}
		typed = append(typed, c)
	}
	// A wrapper is stopped with what it starts.
	return slices.DeleteFunc(slices.Clone(typed), func(c *shell.Command) bool {
		return slices.ContainsFunc(typed, func(inner *shell.Command) bool { return inner.Caller() == c })
	}), each
}

// begin returns a draft that is limited to the call's project, unless it is for everywhere.
func (j *job) begin() *draft {
	d := &draft{}
	switch project := j.project(); {
	case j.Everywhere:
	case j.holdsOthers(project):
		d.require("call.root == " + d.cite(project))
	default:
		d.require("call.root.within(" + d.cite(project) + ")")
	}
	return d
}

func (j *job) project() string {
	if repository, _ := load.RepositoryOf(j.like.Root); j.like.Root != "" && !j.holdsOthers(repository) {
		return repository
	}
	return j.like.Root
}

// holdsOthers reports whether a folder is too wide for all that is in it to be one project.
func (j *job) holdsOthers(dir string) bool {
	return dir == "" || dir == "/" || shell.Within(j.record.Event.Home, dir)
}

func either(conditions []string) string {
	if conditions = distinct(conditions); len(conditions) == 1 {
		return conditions[0]
	}
	return "(" + strings.Join(conditions, continued+"    || ") + ")"
}

func distinct(texts []string) (kept []string) {
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
