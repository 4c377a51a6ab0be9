package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/runtime/session"
)

// What models use is stored and restored like all else that is learned, but reaches no belief and no fleet.
// A session has one tally for each quantity and model, which each turn replaces.

// usagePrefix has a space, so no belief's name starts with it.
const usagePrefix = "used "

// usageTotals sums the tallies of usage.
type usageTotals map[usageKey]session.Total

type usageKey struct{ name, model string }

func (totals usageTotals) add(t Tally) {
	key := usageKey{t.Belief, t.Subject}
	totals[key] = session.Total{Sum: totals[key].Sum + t.Yes, Turns: totals[key].Turns + t.No}
}

// allModels is the subject under which every model's turns are summed.
const allModels = ""

// maxUsed bounds what one turn may report of any quantity, so that no sum overflows.
const maxUsed = 1e12

func usageTally(quantity int, model string, total session.Total) Tally {
	return Tally{Kind: Usage, Belief: usagePrefix + session.Quantities[quantity], Subject: model, Yes: total.Sum, No: total.Turns}
}

func (t *turn) routeUsage() error {
	e := t.event
	model := t.storable(cmp.Or(e.Model, t.past.Routing.Latest.Model))
	amounts := [len(session.Quantities)]float64{e.Seconds, float64(e.InputTokens), float64(e.OutputTokens), float64(e.CacheRead), float64(e.CacheWrite)}
	if slices.Min(amounts[:]) < 0 || slices.Max(amounts[:]) > maxUsed {
		return fmt.Errorf("%w: seconds and token counts must be from 0 to %g", ErrInvalid, float64(maxUsed))
	}
	timed, counted := amounts[0] > 0, slices.Max(amounts[1:]) > 0
	if model == "" || !timed && !counted {
		return nil
	}
	t.change.Routing = &session.RoutingChange{Used: map[string]session.Usage{}}
	for _, subject := range []string{model, allModels} {
		usage := t.past.Routing.Used[subject]
		for i, amount := range amounts {
			if i == 0 && timed || i > 0 && counted {
				t.withdrawn = append(t.withdrawn, Evidence{Tally: usageTally(i, subject, usage[i])})
				usage[i] = session.Total{Sum: usage[i].Sum + amount, Turns: usage[i].Turns + 1}
				t.change.Taught = append(t.change.Taught, t.routeEvidence(verdict{era: t.past.era}, usageTally(i, subject, usage[i])))
			}
		}
		t.change.Routing.Used[subject] = usage
	}
	return nil
}

// used returns all that a model is known to have used.
func (e *Engine) used(model string) (usage session.Usage) {
	e.learning.Lock()
	defer e.learning.Unlock()
	for i, quantity := range session.Quantities {
		usage[i] = e.usage[usageKey{usagePrefix + quantity, model}]
	}
	return usage
}
