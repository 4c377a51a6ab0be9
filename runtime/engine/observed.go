package engine

import (
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// This file handles the answers that give an outcome or an amount, in place of a yes or a no.

// maxAmount bounds one amount, so that no sum overflows.
const maxAmount = 1e12

func (t *turn) observed() error {
	e := t.event
	switch {
	case e.Approve != nil || e.Amount != nil && e.Outcome != "":
		return fmt.Errorf("%w: an answer has only one of approve, outcome and amount", ErrInvalid)
	case e.Amount != nil && !(*e.Amount >= 0 && *e.Amount <= maxAmount):
		return fmt.Errorf("%w: an amount must be from 0 to %g", ErrInvalid, float64(maxAmount))
	}
	about, err := t.subject()
	if err != nil {
		return err
	}
	b, err := t.observer(about)
	if err != nil {
		return err
	}
	if err := t.recallLessons(about); err != nil {
		return err
	}
	tally := t.observation(b, about.subjects[b.Name], about.reply.Features, true)
	if e.Amount != nil {
		tally = tally.withAmount(*e.Amount)
	} else {
		tally = tally.marked(outcomeMark, e.Outcome)
	}
	t.teach(about, b.Name, []Tally{tally})
	t.repeated = t.saidBefore()
	return nil
}

// observer returns the belief that the answer names, or else the only one of the decision's that could take it.
func (t *turn) observer(about *decided) (*policy.Belief, error) {
	refuses := func(b *policy.Belief) string { return b.Refuses(t.event.Outcome, t.event.Amount != nil) }
	if t.event.Belief != "" {
		b, err := t.namedBelief()
		if err == nil && refuses(b) != "" {
			err = fmt.Errorf("%w: %s", ErrInvalid, refuses(b))
		}
		return b, err
	}
	var read []*policy.Belief
	if d := t.policy.Decision(about.decision); d != nil {
		read = d.Beliefs
	}
	takers := slices.DeleteFunc(slices.Clone(read), func(b *policy.Belief) bool { return refuses(b) != "" })
	switch {
	case len(takers) == 1:
		return takers[0], nil
	case len(takers) > 1:
		return nil, fmt.Errorf("%w: name the belief that this is for: one of %v", ErrInvalid, policy.Names(takers))
	}
	for _, b := range read {
		if b.Over == policy.OverOutcomes && t.event.Outcome != "" {
			return nil, fmt.Errorf("%w: %s", ErrInvalid, refuses(b))
		}
	}
	return nil, fmt.Errorf("%w: that decision reads no belief that takes such an answer", ErrInvalid)
}

// amountOf returns a tally of one amount, in the context of some features.
func (t *turn) amountOf(b *policy.Belief, subject string, features wire.Features, amount float64) Tally {
	own := slices.DeleteFunc(slices.Clone(features), func(f wire.Feature) bool { return policy.Find(b.Features, f.Name) == nil })
	return t.observation(b, subject, own, true).withAmount(amount)
}
