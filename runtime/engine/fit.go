package engine

import (
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A fit is the structure average for one subject, and the evidence behind it.
type fit struct {
	rate  *belief.Average // of a yes or a no
	joint *belief.Joint   // of any other belief

	own, trained, others rows
	narrow               rows // see [model]
	all, borrowed        rows // of every subject, and what is taken from the other ones
	estimates            map[string]cellib.Estimate
}

// A structured is what every kind of average can say about its features.
type structured interface {
	Edges() []float64
	Besides(context []uint16) bool
	Leading(context []uint16) int
}

func (f *fit) average() structured {
	if f.rate != nil {
		return f.rate
	}
	return f.joint
}

func (f *fit) condition(b *policy.Belief, features int, evidence []belief.Row) (err error) {
	switch b.Over {
	case policy.OverOutcomes:
		f.joint, err = belief.FitOutcomes(features, b.OutcomePrior, b.Prior.Edge, evidence)
	case policy.OverAmount:
		f.joint, err = belief.FitAmount(features, b.Prior, evidence)
	default:
		f.rate, err = belief.Fit(features, b.Prior, evidence)
	}
	return err
}

func (f *fit) learn(row belief.Row, own bool) {
	if f.rate != nil {
		f.rate = f.rate.With(row)
	} else {
		f.joint = f.joint.With(row)
	}
	if clear(f.estimates); own {
		f.own.add(row)
	} else {
		f.others.add(row)
		f.narrow.add(row)
	}
}

// estimate sums up one context. If apart, its own answers are left out of the average.
func (f *fit) estimate(b *policy.Belief, context []uint16, apart bool) cellib.Estimate {
	e := cellib.Estimate{Elsewhere: f.average().Besides(context)}
	var withdrawn []belief.Row
	for outcome := range max(1, len(b.Outcomes)) {
		part := cellib.Observed{Own: f.own.at(context, outcome), Trained: f.trained.at(context, outcome), Others: f.others.at(context, outcome)}
		e.Parts = append(e.Parts, part)
		e.Own, e.Trained, e.Others = e.Own.Plus(part.Own), e.Trained.Plus(part.Trained), e.Others.Plus(part.Others)
		e.All, e.Elsewhere = e.All.Plus(f.all.at(context, outcome)), e.Elsewhere || f.borrowed.at(context, outcome).Total() > 0
		if apart && part.Own.Total() > 0 {
			withdrawn = append(withdrawn, belief.Row{Context: context, Outcome: uint16(outcome), Counts: belief.Counts{Yes: -part.Own.Yes, No: -part.Own.No}})
		}
	}
	e.Narrow = f.narrow.at(context, 0)
	if f.all == nil {
		e.All = e.Seen()
	}
	if f.joint != nil {
		e.Means, e.Strength = f.joint.With(withdrawn...).Moments(context)
		return e
	}
	var without belief.Counts
	if apart {
		without = e.Own
	}
	mean, variance := f.rate.Moments(context, without)
	e.Means, e.Strength = []float64{mean}, mean*(1-mean)/variance-1
	return e
}
