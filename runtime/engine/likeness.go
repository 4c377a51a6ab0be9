package engine

import (
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// A Likeness is what a rule can know a call by, and what the policy makes of that call.
type Likeness struct {
	Reply wire.Reply
	Rules []Matched // but for those of the bounds

	Anew    wire.Reply // were it the first event of a session
	Passing bool       // it is stopped for what has happened in its own

	// These are the fields of call, in CEL.
	Root, Dir, Kind, Script string
	Target                  any
	Paths, Context          []string
	Commands                []*shell.Command

	Active []*shell.Command // those that may change something
}

// Matched is a rule whose condition held, and the commands that it is about.
type Matched struct {
	policy.Match
	Commands []*shell.Command
	Lasting  bool // it would hold in a new session too
}

// Liken tries a call, and returns its likeness.
func (r Rehearsal) Liken(call *wire.Event) (like Likeness, err error) {
	like.Reply, _ = r.try(call, func(t *turn) { // a call always gets a reply
		eval := func(n *runtime.Node) runtime.Value {
			v := t.frame.Eval(n)
			if v.Failed() {
				err = v.Fault()
			}
			return v
		}
		d, nodes := t.policy.ToolCall, t.policy.Likeness
		like.Root, like.Kind, like.Script = eval(nodes.Root).Text(), eval(nodes.Kind).Text(), eval(d.Script.Text).Text()
		like.Dir, like.Target = eval(nodes.Dir).Text(), cellib.Native(eval(nodes.Target).CEL())
		like.Paths, _ = cellib.StringsOf(eval(nodes.Paths).CEL())
		like.Context, _ = cellib.StringsOf(eval(nodes.Context).CEL())
		like.Commands, like.Active = cellib.CommandsOf(eval(d.Script.Commands).CEL()), cellib.CommandsOf(eval(nodes.Active).CEL())
		anew, matches := t.anew()
		like.Anew, like.Passing = anew, t.passing(anew, matches)
		for _, m := range t.match(d, true).Matches {
			lasting := slices.ContainsFunc(matches, func(again policy.Match) bool { return again.Rule == m.Rule })
			like.Rules = append(like.Rules, Matched{m, m.Commands(t.frame), lasting})
		}
	})
	return like, err
}
