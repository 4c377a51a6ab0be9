package engine

import (
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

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

// Forecast returns the probability that the engine gives to a tally's belief, in the tally's context.
func (e *Engine) Forecast(tally Tally) (float64, bool) {
	b := policy.Find(e.Policy().Beliefs, tally.Belief)
	if b == nil || tally.Kind != Counts {
		return 0, false
	}
	t := e.newTurn(&wire.Event{})
	defer t.release()
	for _, f := range t.policy.Features {
		value := slices.Index(f.Values, tally.Context[f.Name])
		if value < 0 {
			value = f.Else
		}
		t.frame.Pin(f.Node, f.Value(value))
	}
	if b.Subject != nil {
		t.frame.Pin(b.Subject, runtime.Text(tally.Subject))
	}
	p, ok := t.frame.Eval(b.Node).Ref.(*policy.Posterior)
	if !ok {
		return 0, false
	}
	return p.Probability(), true
}
