package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// byRule marks, in its context, an answer about a verdict that a rule or an error gave. The features
// may not show the cause: a no to a force push is not a no to every command like it. So such an
// answer informs the average, but is not one of its context's own.
const byRule = "(by rule)"

func (t *turn) answer() error {
	if t.event.Approve == nil {
		return fmt.Errorf("%w: an answer needs approve, true or false", ErrInvalid)
	}
	about, err := t.subject()
	if err != nil {
		return err
	}
	if t.event.IfAsked && (about.reply.Action != wire.Ask || about.shadow) {
		t.repeated = true
		return nil
	}
	b, err := t.pupil(about)
	if err != nil {
		return err
	}
	var taught []Tally
	if b != nil {
		yes := *t.event.Approve != b.Refusal
		taught = append([]Tally{t.observation(b, about.subjects[b.Name], about.reply.Features, yes)}, about.judged.tallies(b, yes)...)
	}
	settled := about.reply.Rule != "" || about.reply.Cause == wire.CauseError
	if len(taught) > 0 && settled && t.event.Belief == "" {
		taught[0].Context[byRule] = "yes"
	}
	t.teach(about, taught...)
	return nil
}

// pupil returns the belief that an answer teaches: the one that it names, else the one behind the verdict.
func (t *turn) pupil(about *decided) (*policy.Belief, error) {
	if t.event.Belief != "" {
		if b := policy.Find(t.policy.Beliefs, t.event.Belief); b != nil {
			return b, nil
		}
		return nil, fmt.Errorf("%w: unknown belief %q; the policy has %v", ErrInvalid, t.event.Belief, policy.Names(t.policy.Beliefs))
	}
	if about.decision == "" {
		return t.policy.ToolCall.Taught(about.reply.Cause), nil
	}
	if d := policy.Find(t.policy.Decisions, about.decision); d != nil {
		return d.Taught(about.reply.Cause), nil
	}
	return nil, nil
}

func (t *turn) observation(b *policy.Belief, subject string, features wire.Features, yes bool) Tally {
	tally := Tally{Belief: b.Name, Subject: subject, Context: features.Map(), No: 1}
	noteIdle(t.policy, b, tally.Context)
	if yes {
		tally.Yes, tally.No = 1, 0
	}
	return tally
}

// teach makes the tallies all that the user has said about a verdict, in place of any said before.
func (t *turn) teach(about *decided, tallies ...Tally) {
	for i := len(tallies); i < len(about.taught); i++ {
		tallies = append(tallies, about.taught[i].scaled(0))
	}
	for i, tally := range tallies {
		t.change.Taught = append(t.change.Taught, t.evidence(about.verdict, strconv.Itoa(i), tally))
	}
	t.withdrawn = about.taught
	t.repeated = len(tallies) > 0 && sameTallies(t.change.Taught, t.withdrawn)
}

// evidence dates a tally, under a key that names one lesson from a verdict without giving its session away.
func (t *turn) evidence(from verdict, lesson string, tally Tally) Evidence {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d %d %s", t.event.Session, from.id, from.era, from.fingerprint, lesson))
	return Evidence{Key: hex.EncodeToString(sum[:16]), Time: time.Now().UTC(), Tally: tally}
}

func sameTallies(a, b []Evidence) bool {
	return slices.EqualFunc(a, b, func(a, b Evidence) bool { return reflect.DeepEqual(a.Tally, b.Tally) })
}

// lessons returns the net effect of the turn on the user's evidence.
func (t *turn) lessons() []Tally {
	var tallies []Tally
	for _, evidence := range t.change.Taught {
		tallies = append(tallies, evidence.Tally)
	}
	for _, evidence := range t.withdrawn {
		tallies = append(tallies, evidence.scaled(-1))
	}
	return tallies
}

func (t *turn) allow() error {
	about, err := t.subject()
	if err != nil {
		return err
	}
	if managed := about.reply.Managed; managed != nil && managed.Action == about.reply.Action {
		return fmt.Errorf("%w: the managed policy stopped this call, and no allowance lifts that", ErrInvalid)
	}
	if about.held {
		t.event = new(*t.event)
		t.event.Approve = new(true)
		if err := t.answer(); err != nil {
			return err
		}
	}
	t.change.Allowed, t.repeated = about.identity, about.excused && about.era == t.past.era
	return nil
}

// subject returns the verdict that the event's id refers to.
func (t *turn) subject() (*decided, error) {
	if about := t.past.decided[t.event.ID]; about != nil && about.reply.Policy != "" {
		return about, nil
	}
	return nil, fmt.Errorf("%w: session %q has no decision with id %q", ErrUnknownID, t.event.Session, t.event.ID)
}

// labelled returns what a recorded call teaches the beliefs that have a :label.
func (t *turn) labelled(marks Marks) ([]Tally, error) {
	if t.event.Type != wire.Call || t.repeated {
		return nil, nil
	}
	t.scope.Marks = marks
	var taught []Tally
	for _, b := range t.policy.Beliefs {
		if b.Label == nil {
			continue
		}
		counts := runtime.Bool(true)
		if b.LabelWhen != nil {
			counts = t.frame.Eval(b.LabelWhen)
		}
		label := t.frame.Eval(b.Label)
		switch {
		case counts.Failed():
			return nil, counts.Fault()
		case !counts.True():
			continue
		case label.Failed():
			return nil, label.Fault()
		}
		taught = append(taught, t.observation(b, t.change.Subjects[b.Name], t.reply.Features, label.True()))
		taught = append(taught, t.change.Judged.tallies(b, label.True())...)
	}
	return taught, t.unjudged()
}
