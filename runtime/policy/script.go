package policy

import (
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// This file finds which commands of a script a rule is about, however its condition is written.
// It evaluates the condition again, as if the call had held only some of them. The commands stay
// as they were parsed, with their folders and their pipes, and the text is cut to match.

// maxJoint is the most commands among which a rule's naming several together is looked for, since that takes quadratic time.
const maxJoint = 64

// The work of looking at a part of a call, besides that of its text and of the rule: once, and for each command.
const supposing, locating runtime.Work = 1000, 30

// A Script is the nodes through which rules see a shell call.
type Script struct {
	Commands, Text, Input *runtime.Node
	Identity              *runtime.Node // a part of a call has the history of the whole
}

// A call is one event's script. Any other event is a single thing, which a rule covers or does not.
type call struct {
	*Script
	frame    *runtime.Frame
	items    []ref.Val
	commands []*shell.Command // the same
	misses   int              // of the deadline, before any of this
}

func (s *Script) of(f *runtime.Frame) call {
	c := call{Script: s, frame: f, misses: f.Deadline.Misses()}
	if s != nil {
		list := f.Eval(s.Commands).CEL()
		c.items, c.commands = cellib.Elements(list), cellib.CommandsOf(list)
	}
	return c
}

// late reports whether time has run out. What was found since then is not to be relied on.
func (c call) late() bool { return c.frame.Deadline.Misses() > c.misses }

// A commandSet says which of a call's commands are in it.
type commandSet []bool

func (c call) all(in bool) commandSet { return slices.Repeat(commandSet{in}, max(1, len(c.commands))) }

func (s commandSet) isEmpty() bool { return !slices.Contains(s, true) }
func (s commandSet) isFull() bool  { return !slices.Contains(s, false) }

func (s commandSet) add(other commandSet) {
	for i := range s {
		s[i] = s[i] || other[i]
	}
}

// pick returns the commands that are in a set, or those that are not.
func (c call) pick(s commandSet, in bool) (items []ref.Val) {
	for i, item := range c.items {
		if s[i] == in {
			items = append(items, item)
		}
	}
	return items
}

// A reading says how doubt about a command is settled. An exception takes only those that it surely names,
// and so an exception to it takes back all that it may name.
type reading bool

const surely, possibly reading = true, false

// holds reports whether a rule holds of what the frame takes for the call.
func (c call) holds(r *Rule, how reading) bool {
	if how == surely {
		return r.vouches(c.frame)
	}
	v := c.frame.Eval(r.When)
	return v.True() || v.Failed()
}

// namedBy returns the commands that a rule which holds is about: those of which it holds alone.
// If there are none, it is about several together, and those are the ones that it fails without.
func (c call) namedBy(r *Rule, how reading) commandSet {
	holds := func() bool { return c.holds(r, how) }
	if r.CoversCall || len(c.commands) == 0 {
		return c.all(holds())
	}
	named := c.all(false)
	for i := range named {
		named[i] = c.suppose(c.only(i, shell.Alone), holds)
	}
	if named.isEmpty() && len(named) <= maxJoint && holds() {
		for i := range named {
			one := c.all(false)
			one[i] = true
			named[i] = !c.suppose(c.without(one), holds)
		}
	}
	if how == surely && r.Action == wire.Proceed {
		for i, command := range c.commands {
			named[i] = named[i] && (!command.Remote || c.meansRemote(r, i))
		}
	}
	if c.late() || named.isEmpty() {
		return c.all(how == possibly)
	}
	c.addWrappers(named)
	return named
}

// meansRemote reports whether a rule that holds of a remote command means it to run there: either it would not hold
// of the same command here, or it holds of the wrapper too. Leave to do a thing here is no leave to do it in production.
func (c call) meansRemote(r *Rule, i int) bool {
	holdsOf := func(command *shell.Command, text string) bool {
		items := cellib.Elements(cellib.CommandList([]*shell.Command{command}))
		return c.suppose(&part{items, func(string) string { return text }}, func() bool { return c.holds(r, surely) })
	}
	here, wrapper := c.commands[i].Here(), c.commands[i]
	for wrapper.Remote && wrapper.Caller() != nil {
		wrapper = wrapper.Caller()
	}
	// A test of the script's text must not find the command among the wrapper's arguments.
	return !holdsOf(here, here.String()) || holdsOf(wrapper, wrapper.Name)
}

// addWrappers adds each wrapper that starts only named commands, and changes nothing itself.
func (c call) addWrappers(named commandSet) {
	for i, wrapper := range slices.Backward(c.commands) {
		end := i + 1
		for wrapper.Wraps && end < len(c.commands) && len(c.commands[end].Via) > len(wrapper.Via) {
			end++
		}
		if end > i+1 && named[i+1:end].isFull() && len(wrapper.Writes) == 0 && !wrapper.Opaque {
			named[i] = true
		}
	}
}

// coveredBy returns the commands that a rule names, less those for which it is itself overridden.
func (c call) coveredBy(r *Rule, how reading) commandSet {
	if r.dormant(c.frame) {
		return c.all(false)
	}
	if when := c.frame.Eval(r.When); !when.True() && (how == surely || !when.Failed()) {
		return c.all(false)
	}
	covered := c.namedBy(r, how)
	excused, _ := c.excusedFrom(r, !how)
	for i := range covered {
		covered[i] = covered[i] && !excused[i]
	}
	return covered
}

// excusedFrom returns the commands for which a rule is overridden, and one of the rules that do so.
func (c call) excusedFrom(r *Rule, how reading) (excused commandSet, by *Rule) {
	excused = c.all(false)
	for _, exception := range r.OverriddenBy {
		if covered := c.coveredBy(exception, how); !covered.isEmpty() {
			excused.add(covered)
			by = exception
		}
	}
	return excused, by
}

// stillHolds returns a part of the call, outside excused, of which a rule holds or fails; or nil.
func (c call) stillHolds(r *Rule, excused commandSet) *part {
	if excused.isFull() {
		return nil
	}
	holds := func() bool { return c.holds(r, possibly) }
	if rest := c.without(excused); c.suppose(rest, holds) || c.late() {
		return rest
	}
	// A test of how the text starts holds of a command, and not of what is left around it.
	for i := range c.commands {
		if one := c.only(i, statement); !excused[i] && (c.suppose(one, holds) || c.late()) {
			return one
		}
	}
	return nil
}

// A part is some of a call's commands.
type part struct {
	items []ref.Val
	cut   func(script string) string
}

// only returns one command, with the text that is to stand for it.
func (c call) only(i int, spell func([]*shell.Command, int) string) *part {
	text := sync.OnceValue(func() string { return spell(c.commands, i) })
	return &part{c.items[i : i+1], func(string) string { return text() }}
}

func statement(commands []*shell.Command, i int) string { return commands[i].Source() }

func (c call) without(s commandSet) *part {
	rest := c.pick(s, false)
	gone, kept := cellib.CommandsOf(cellib.List(c.pick(s, true))), cellib.CommandsOf(cellib.List(rest))
	return &part{rest, func(script string) string { return shell.Without(script, gone, kept) }}
}

// suppose runs test while the frame takes a part for the whole call. It is false if there is no time to.
func (c call) suppose(p *part, test func() bool) (holds bool) {
	f := c.frame
	script, input, identity := f.Eval(c.Text).Text(), f.Eval(c.Input).CEL().Value(), f.Eval(c.Identity)
	if c.late() || f.Deadline.Spend(supposing+locating*runtime.Work(len(c.commands))+runtime.Work(len(script))) != nil {
		return false
	}
	if input = c.cutInput(p, input, script); c.late() {
		return false
	}
	f.Aside(func() {
		f.Pin(c.Commands, runtime.Value{Ref: cellib.List(p.items)})
		f.Pin(c.Text, runtime.Text(p.cut(script)))
		f.Pin(c.Input, runtime.Value{Ref: cellib.Value(input)})
		f.Pin(c.Identity, identity)
		holds = test()
	})
	return holds
}

// cutInput cuts each of a tool's arguments that holds the script or some of it, such as the word after bash -c.
func (c call) cutInput(p *part, v any, script string) any {
	switch v := v.(type) {
	case string:
		if v == script || c.isPiece(v, script) {
			return p.cut(v)
		}
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = c.cutInput(p, item, script)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, field := range v {
			fields[key] = c.cutInput(p, field, script)
		}
		return fields
	}
	return v
}

// isPiece reports whether a text has gone into the script, as it is or as one quoted word, and spells out a command.
func (c call) isPiece(text, script string) bool {
	if !strings.ContainsAny(text, " \t\n;&|(`") || c.frame.Deadline.Spend(runtime.Work(len(script))) != nil {
		return false
	}
	return (strings.Contains(script, strings.TrimSpace(text)) || strings.Contains(script, strings.ReplaceAll(text, "'", `'\''`))) &&
		slices.ContainsFunc(c.commands, func(command *shell.Command) bool { return strings.Contains(text, command.Source()) })
}
