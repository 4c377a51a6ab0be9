package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// usage notes what a turn cost, and teaches each belief that has a :usage, in the context of the latest route.
func (t *turn) usage() error {
	if t.repeated = t.past.saw(t.event); t.repeated {
		return nil
	}
	t.change.USD = t.event.USD
	var features wire.Features
	if route := t.past.routes[t.past.Routing.Latest.ID]; route != nil {
		features = route.reply.Features
	}
	t.scope.Route = &cellib.Route{Candidate: wire.Candidate{Model: cmp.Or(t.event.Model, t.past.Routing.Latest.Model)}}
	for _, b := range t.policy.Beliefs {
		amount, reported := t.event.Used(b.Usage)
		if !reported {
			continue
		} else if !(amount >= 0 && amount <= maxAmount) {
			return fmt.Errorf("%w: %s must be from 0 to %g", ErrInvalid, b.Usage, float64(maxAmount))
		}
		var subject string
		if b.Subject != nil {
			if subject = t.storable(t.frame.Eval(b.Subject).Text()); subject == "" {
				continue
			}
		}
		t.accrue(b, t.amountOf(b, subject, features, amount))
	}
	return nil
}

// accrue adds a tally to the session's running one for that context, so that turns do not each leave evidence behind.
func (t *turn) accrue(b *policy.Belief, tally Tally) {
	evidence, key := t.evidence(verdict{id: newID()}, b.Name, tally), tally.key()
	if i := slices.IndexFunc(t.past.accrued, func(e Evidence) bool {
		return e.Belief == b.Name && e.key() == key && (b.HalfLife == 0 || tickAt(b, e.Time) == tickAt(b, evidence.Time))
	}); i >= 0 {
		running := t.past.accrued[i]
		evidence.Key, evidence.Yes, evidence.No = running.Key, running.Yes+tally.Yes, running.No+tally.No
		t.withdrawn = append(t.withdrawn, running)
	}
	t.change.Taught = append(t.change.Taught, evidence)
}
