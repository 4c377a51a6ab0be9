package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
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

// subject returns the verdict that the event's id refers to.
func (t *turn) subject() (*decided, error) {
	if about := t.past.decided[t.event.ID]; about != nil && about.reply.Policy != "" {
		return about, nil
	}
	return nil, fmt.Errorf("%w: session %q has no decision with id %q", ErrUnknownID, t.event.Session, t.event.ID)
}
