package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// What fades is shared in coarser periods, and only while it counts for something, so that a member's row stays small.
const (
	sharedPeriodsPerHalfLife = 8
	sharedHalfLives          = 20
)

// Shareable returns the stored tallies as a fleet needs them: with dates, for the beliefs that fade.
func (e *Engine) Shareable(stored []Tally) ([]Tally, error) {
	for _, b := range e.Policy().Beliefs {
		if b.HalfLife == 0 {
			continue
		}
		since := time.UnixMicro(time.Now().UnixMicro() - sharedHalfLives*b.HalfLife.Microseconds())
		dated, err := datedTallies(e.known.archive, b, b.HalfLife/sharedPeriodsPerHalfLife, since)
		if err != nil {
			return nil, err
		}
		stored = append(slices.DeleteFunc(stored, func(t Tally) bool { return t.Belief == b.Name }), dated...)
	}
	return stored, nil
}

// Project returns a tally in the context that the policy counts it in. Whatever else was recorded, or imported,
// stays at home, and a member cannot pass the cap by varying what the policy ignores. Usage is each member's own.
func (e *Engine) Project(tally Tally) (Tally, bool) {
	compiled := e.Policy()
	b := policy.Find(compiled.Beliefs, tally.Belief)
	if b == nil || b.Usage != "" || b.Subject == nil && tally.Subject != "" || Misfit(compiled, b, tally) {
		return tally, false
	}
	context := make(map[string]string, len(b.Features))
	for _, feature := range b.Features {
		context[feature.Name] = cmp.Or(tally.Context[feature.Name], feature.Values[feature.Else])
	}
	if outcome := tally.Context[outcomeMark]; outcome != "" {
		context[outcomeMark] = outcome
	} else if tally.Context[amountMark] != "" {
		context[amountMark] = amountTotal
	}
	if date := tally.Date(); b.HalfLife > 0 && !date.IsZero() {
		context[dateMark] = tally.Context[dateMark]
	}
	tally.Context = context
	return tally, true
}
