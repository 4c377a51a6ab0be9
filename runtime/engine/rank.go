package engine

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// rankedAtOnce lets a batch share the journal's commits.
const rankedAtOnce = 64

// Ranked is the reply to one input of a batch.
type Ranked struct {
	Index int `json:"index"`
	wire.Reply
}

// Rank decides each input as the decide event says. The replies come in order of how much
// better the decision's first action is than any other.
func (e *Engine) Rank(event *wire.Event, inputs []any) ([]Ranked, error) {
	d := policy.Find(cmp.Or(e.beliefsAt(event, &noSession), e.live.Load()).policy.Decisions, event.Decision)
	if d == nil {
		_, err := e.Handle(event)
		return nil, err
	}
	ranked := make([]Ranked, len(inputs))
	var group errgroup.Group
	group.SetLimit(rankedAtOnce)
	for i, input := range inputs {
		group.Go(func() (err error) {
			one := *event
			one.ID, one.Input, ranked[i].Index = "", input, i
			ranked[i].Reply, err = e.Handle(&one)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	first := d.Actions[0].Name
	slices.SortStableFunc(ranked, func(a, b Ranked) int { return cmp.Compare(b.lead(first), a.lead(first)) })
	return ranked, nil
}

func (r *Ranked) lead(action string) float64 {
	if _, allowed := r.EU[action]; !allowed || r.Cause == wire.CauseError {
		if r.Action == action {
			return math.Inf(1)
		}
		return math.Inf(-1)
	}
	if len(r.EU) == 1 {
		return r.EU[action]
	}
	lead := math.Inf(1)
	for other, utility := range r.EU {
		if other != action {
			lead = min(lead, r.EU[action]-utility)
		}
	}
	return lead
}
