// Package ruling turns "always allow this" and "always stop this" into a rule and its test, in the user's folder, and sets dials there.
//
// Each ruling is one file, so deleting the file undoes it. Nothing is saved until the folder has been compiled with
// it, its tests have run, and the logged call has been decided again in its own session with the verdict that was asked for.
// What stops a call only for its session's past is never ruled out: the call is let through once.
package ruling

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/inspect/diff"
	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/inspect/feedback"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
	"github.com/bdsl-lang/bdsl/store"
)

// What can be asked for.
const (
	Allow = "allow"
	Deny  = "deny"
)

// A Request asks for a ruling on calls like one in the log.
type Request struct {
	Verb       string `json:"verb"` // Allow or Deny
	Everywhere bool   `json:"everywhere,omitempty"`
	Force      bool   `json:"force,omitempty"` // lifts a firm rule
}

// action returns the verdict that is asked for.
func (r Request) action() string {
	if r.Verb == Allow {
		return wire.Proceed
	}
	return wire.Block
}

// A Ruling is what was done about a request.
type Ruling struct {
	Decision explain.Entry `json:"decision"`
	Rule     string        `json:"rule,omitempty"` // "" if there is nothing lasting to allow
	File     string        `json:"file,omitempty"`
	Text     string        `json:"text,omitempty"`
	Once     bool          `json:"once,omitempty"`    // its session's past stops the call, which may now run once
	Already  bool          `json:"already,omitempty"` // an earlier ruling does it, and nothing was written
	Removed  []string      `json:"removed,omitempty"` // the files of rulings that said the opposite
	Changes  *diff.Diff    `json:"changes,omitempty"` // among the log's other calls
	Notes    []string      `json:"notes,omitempty"`

	Edit Edit `json:"-"`
	// Undo is the daemon's name for the edit.
	Undo string `json:"undo,omitempty"`

	answer, allowance *wire.Event // either may be nil
}

// Tell gives the engine what the user has said of the call. A rule stands whatever comes of that.
func (r *Ruling) Tell(tell func(*wire.Event) error) error {
	for _, event := range []*wire.Event{r.answer, r.allowance} {
		if event == nil {
			continue
		}
		if err := tell(event); err != nil && r.Rule == "" {
			return err
		} else if err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("The rule is in force, but your %s event was not kept: %v.", event.Type, err))
			r.Once = r.Once && event != r.allowance
		}
	}
	return nil
}

// A Refusal is why a request is not met. Nothing has been changed.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// An Editor changes the governor's policy folder, and tries each change on the log first.
type Editor struct {
	Governor engine.Governor
	Layers   *load.Stack // which is left as it is
	Log      *store.Store
}

// A job is the making of one change to the folder.
type job struct {
	Editor
	Request
	record *engine.Record // nil unless it is about a call

	before *folder
	like   engine.Likeness // of the call, by that folder

	stillStopped bool // for its session's past, with the ruling in place
}

// Rule writes a ruling on a record of the log.
func (e Editor) Rule(record *engine.Record, request Request) (*Ruling, error) {
	j := &job{Editor: e, Request: request, record: record}
	if err := j.study(); err != nil {
		return nil, err
	}
	ruling := &Ruling{Decision: explain.EntryOf(record), Rule: j.standing()}
	if j.Verb == Allow && ruling.Rule == "" && j.passing() {
		return ruling, j.once(ruling)
	}
	if answer, err := feedback.Event(e.Log, record, map[string]string{Allow: feedback.Yes, Deny: feedback.No}[j.Verb]); err == nil {
		ruling.answer = answer
	}
	after := j.before
	if ruling.Already = ruling.Rule != ""; !ruling.Already {
		var err error
		if ruling.Rule, after, err = j.settle(); err != nil {
			return nil, err
		}
		if ruling.Changes, err = j.changes(after, diff.LookBack); err != nil {
			return nil, err
		}
		if ruling.Removed, err = after.save(j.before); err != nil {
			return nil, err
		}
	}
	if j.stillStopped {
		_ = j.once(ruling) // a call that can no longer be marked is past needing it
	}
	ruling.Edit = editOf(j.before, after)
	ruling.File, ruling.Text = after.path(fileOf(ruling.Rule)), string(after.sources.Files[fileOf(ruling.Rule)])
	if j.Verb == Allow && slices.ContainsFunc(j.like.Active, func(c *shell.Command) bool { return c.Unknown }) {
		ruling.Notes = []string{"Part of this command is known only when it runs, and the rule holds whatever that turns out to be."}
	}
	return ruling, nil
}

// passing reports whether the call was stopped for its session's past, even if a dial or an answer has ended that since.
func (j *job) passing() bool {
	return j.like.Passing || j.like.Reply.Action == wire.Proceed && j.like.Anew.Action == wire.Proceed && j.record.Reply.Lift == wire.LiftOnce
}

// once has the call let through the next time that its session makes it.
func (j *job) once(ruling *Ruling) error {
	allowance, err := feedback.Event(j.Log, j.record, feedback.Allow)
	if err != nil {
		return refuse("call %d is stopped only for what has happened in its session, so no rule is written, and %v", j.record.Seq, err)
	}
	ruling.Once, ruling.allowance = true, allowance
	return nil
}

// study finds what the policy makes of the call as things stand, and whether it may be ruled on.
func (j *job) study() (err error) {
	seq, event := j.record.Seq, &j.record.Event
	switch {
	case j.Verb != Allow && j.Verb != Deny:
		return refuse("unknown verb %q: want allow or deny", j.Verb)
	case event.Type != wire.Call:
		return refuse("record %d is not a call: its type is %s", seq, event.Type)
	case event.Input == nil && event.Trimmed || event.Tool == "":
		return refuse("the log does not hold the input of call %d, so no rule can be written for it%s", seq, j.onceInstead())
	}
	if err := j.load(); err != nil {
		return err
	}
	if j.like, err = j.retry(j.before); err != nil {
		return refuse("the policy cannot read call %d (%v)%s", seq, err, j.onceInstead())
	}
	if j.Verb == Allow {
		return j.mayAllow()
	}
	return nil
}

// load reads the user's folder as it is.
func (j *job) load() error {
	sources, err := j.Layers.Sources(j.Governor.PolicyDir, policy.User)
	if err != nil {
		return err
	}
	if j.before, err = j.compile(sources); err != nil {
		return refuse("your policy does not load, so nothing can be added to it: %v", err)
	}
	return nil
}

// retry decides the call again, in its session as that was.
func (j *job) retry(f *folder) (engine.Likeness, error) {
	rehearsal := f.engine.Rehearse()
	if err := rehearsal.Resume(j.Log, j.record.Event.Session, j.record.Seq); err != nil {
		return engine.Likeness{}, err
	}
	return rehearsal.Liken(rehearsal.Recorded(j.record))
}

func (j *job) mayAllow() error {
	seq, now := j.record.Seq, &j.like.Reply
	if managed := now.Managed; managed != nil {
		return refuse("call %d is stopped by the managed policy, which only its administrator can change: %s", seq, managed.Reason)
	}
	if now.Action == wire.Proceed && j.record.Reply.Action == wire.Proceed && j.standing() == "" {
		return refuse("call %d was not stopped, so there is nothing to allow", seq)
	}
	for _, m := range stopping(j.like) {
		if m.Layer == policy.Project {
			return refuse("call %d is stopped by the project's own rule %s; change that, at %s%s", seq, m.Name, m.Place, j.onceInstead())
		} else if m.Firm && !j.Force && (!m.Overridden || !j.reachedBy(m.Exception.Name)) {
			return refuse("call %d is stopped by %s, which guards against a catastrophe or protects bdsl itself; "+
				"if you are sure, run bdsl allow %[1]d --force", seq, m.Name)
		}
	}
	return nil
}

// stopping returns the rules that stop a call, or would but for an earlier ruling.
func stopping(like engine.Likeness) []engine.Matched {
	return slices.DeleteFunc(slices.Clone(like.Rules), func(m engine.Matched) bool {
		return m.Action == wire.Proceed || m.Saves || m.Shadow || m.Overridden && verbOf(m.Exception.Name) == ""
	})
}

func (j *job) onceInstead() string {
	if j.Verb == Deny || j.record.Reply.Action == wire.Proceed || j.record.Reply.Managed != nil {
		return ""
	}
	return fmt.Sprintf("; to let it through once, run bdsl feedback allow %d", j.record.Seq)
}

// standing returns an earlier ruling that does what is asked, or "".
func (j *job) standing() string {
	for _, m := range j.like.Rules {
		inForce := j.like.Reply.Action == j.action() && !m.Partial && !m.Shadow && !m.Overridden && m.Fault == nil
		isRuling := verbOf(m.Name) == j.Verb && j.before.sources.Files[fileOf(m.Name)] != nil
		if inForce && isRuling && j.reachedBy(m.Name) {
			return m.Name
		}
	}
	return ""
}

// reachedBy reports whether an earlier ruling on the call goes as far as the request does.
func (r Request) reachedBy(rule string) bool {
	return !r.Everywhere || strings.HasSuffix(rule, everywhere)
}

// settle returns the narrowest rule that does what is asked, and the folder with it.
func (j *job) settle() (rule string, after *folder, err error) {
	for _, d := range j.drafts() {
		var text []byte
		if text, err = j.write(d); err != nil {
			return "", nil, err
		}
		if after, err = j.verify(d.name, text); !errors.Is(err, errNoEffect) {
			return d.name, after, err
		}
	}
	return "", nil, refuse("%v%s", err, j.onceInstead())
}

// changes returns the other calls, among the log's latest records, that the new folder decides differently.
func (j *job) changes(after *folder, records int64) (*diff.Diff, error) {
	end, err := j.Log.End()
	if err != nil {
		return nil, err
	}
	changes := &diff.Diff{Keep: 5, Groups: []*diff.Group{}}
	comparison := diff.Comparison{Old: j.before.Side, New: after.Side, Governor: j.Governor}
	return changes, comparison.Log(j.Log, store.Filter{After: max(0, end-records)}, func(pair diff.Pair) {
		if j.record == nil || pair.Record.Seq != j.record.Seq {
			changes.Add(pair)
		}
	})
}
