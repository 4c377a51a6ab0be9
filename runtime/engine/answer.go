package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// These mark, in its context, an answer that is about less than the context: a no to a force push is not a no to every
// command with the same features. Such an answer informs the average a little, and is not one of its context's own.
const (
	byRule  = "(by rule)" // a rule or an error gave the verdict
	byShape = "(by shape)"
)

// borrowedShare is how much of such an answer the average takes.
const borrowedShare = 0.1

// weighed returns a sum as a belief is to count it, and whether it is about its whole context.
func (s sum) weighed() (_ sum, whole bool) {
	if s.context.Get(byRule) == "" && s.context.Get(byShape) == "" {
		return s, true
	}
	s.Yes, s.No = borrowedShare*s.Yes, borrowedShare*s.No
	return s, false
}

func (t *turn) answer() error {
	if t.event.Outcome != "" || t.event.Amount != nil {
		return t.observed()
	} else if t.event.Approve == nil {
		return fmt.Errorf("%w: an answer needs approve, true or false; or an outcome, or an amount", ErrInvalid)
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
	if err := t.recallLessons(about); err != nil {
		return err
	}
	now := t.precedents.nextTime()
	if t.event.Belief == "" {
		t.teach(about, "", append(t.ruleLessons(about, now), t.asideLessons(about, b, now)...))
	}
	if b != nil {
		t.teach(about, b.Name, t.beliefLessons(about, b, now))
	}
	t.repeated = t.saidBefore()
	if *t.event.Approve && about.reply.Action == wire.Ask {
		t.change.Approved = about.reply.Rule
	}
	return nil
}

func (t *turn) beliefLessons(about *decided, b *policy.Belief, now time.Time) []Tally {
	yes := *t.event.Approve != b.Refusal
	observed, shaped := t.observation(b, about.subjects[b.Name], about.reply.Features, yes), t.shapeLessons(about, b, now)
	if about.settled() && t.event.Belief == "" {
		observed.Context[byRule], shaped = "yes", nil
	} else if shaped != nil || about.shapes != nil && b.Grain != nil && *t.event.Approve { // even of shapes that could not be worked out
		observed.Context[byShape] = "yes"
	}
	return slices.Concat([]Tally{observed}, about.judged.tallies(b, yes), shaped)
}

// pupil returns the belief that an answer teaches: the one that it names, else the one behind the verdict.
func (t *turn) pupil(about *decided) (*policy.Belief, error) {
	if t.event.Belief != "" {
		b, err := t.namedBelief()
		if err == nil && b.Over != policy.OverYesOrNo {
			err = fmt.Errorf("%w: %s", ErrInvalid, b.Refuses("", false))
		}
		return b, err
	}
	if d := t.policy.Decision(about.decision); d != nil {
		return d.Taught(about.reply.Cause), nil
	}
	return nil, nil
}

func (t *turn) namedBelief() (*policy.Belief, error) {
	if b := policy.Find(t.policy.Beliefs, t.event.Belief); b != nil {
		return b, nil
	}
	return nil, fmt.Errorf("%w: unknown belief %q; the policy has %v", ErrInvalid, t.event.Belief, policy.Names(t.policy.Beliefs))
}

func (t *turn) observation(b *policy.Belief, subject string, features wire.Features, yes bool) Tally {
	tally := Tally{Belief: b.Name, Subject: subject, Context: features.Map(), No: 1}
	noteIdle(t.policy, b, tally.Context)
	if yes {
		tally.Yes, tally.No = 1, 0
	}
	return tally
}

// recallLessons reads what stands of the earlier answers about a verdict. Its session knows nothing of forgetting or of imports.
func (t *turn) recallLessons(about *decided) (err error) {
	if t.standing = about.taught; len(about.taught) > 0 && t.known.archive != nil {
		if t.standing, err = t.known.archive.Standing(about.taught); err != nil {
			return fmt.Errorf("%w: %w", ErrNotKept, err)
		}
	}
	return nil
}

// teach makes the tallies all that the user has said to one pupil about a verdict, in place of any said before.
func (t *turn) teach(about *decided, pupil string, tallies []Tally) {
	var taught []Evidence
	for i, tally := range tallies {
		evidence := t.evidence(about.verdict, "answer", tally)
		evidence.Key += answerMark + pupil + answerMark + strconv.Itoa(i)
		taught = append(taught, evidence)
	}
	for _, earlier := range t.standing {
		if pupilOf(earlier, about.taught) != pupil {
			continue
		}
		if t.withdrawn = append(t.withdrawn, earlier); !hasKey(taught, earlier.Key) {
			taught = append(taught, Evidence{Key: earlier.Key, Time: time.Now().UTC(), Tally: earlier.scaled(0)})
		}
	}
	t.change.Taught = append(t.change.Taught, taught...)
}

// answerMark parts the key of an answer's evidence: the verdict, the pupil, and which of its lessons.
const answerMark = "/"

const verdictKeyLength = 32

// pupilOf returns whom one of a verdict's lessons was for. Store 1's keys do not say, but all were for the first's belief.
func pupilOf(lesson Evidence, all []Evidence) string {
	first, last := strings.Index(lesson.Key, answerMark), strings.LastIndex(lesson.Key, answerMark)
	if first == last {
		return all[slices.IndexFunc(all, func(e Evidence) bool { return !strings.Contains(e.Key, answerMark) })].Belief
	}
	return lesson.Key[first+1 : last]
}

func hasKey(all []Evidence, key string) bool {
	return slices.ContainsFunc(all, func(e Evidence) bool { return e.Key == key })
}

// saidBefore reports whether the turn's answer only repeats one that still stands.
func (t *turn) saidBefore() bool {
	return len(t.withdrawn) > 0 && slices.EqualFunc(t.change.Taught, t.withdrawn, func(now, before Evidence) bool {
		if now.Kind == Shape && before.Kind == Shape {
			now.Context = maps.Clone(now.Context)
			now.Context[timeKey] = before.Context[timeKey]
		}
		return reflect.DeepEqual(now.Tally, before.Tally)
	})
}

// evidence dates a tally, under a key that names one lesson from a verdict without giving its session away.
func (t *turn) evidence(from verdict, lesson string, tally Tally) Evidence {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d %d %s", t.event.Session, from.id, from.era, from.fingerprint, lesson))
	return Evidence{Key: hex.EncodeToString(sum[:verdictKeyLength/2]), Time: cmp.Or(t.event.Time, time.Now()).UTC(), Tally: tally}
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
