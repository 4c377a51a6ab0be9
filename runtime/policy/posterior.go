package policy

import (
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A Posterior is a belief in one context.
type Posterior struct {
	ref.Val // lets a frame hold it; CEL never sees one
	cellib.Estimate
	Query       cellib.Query
	Alpha, Beta float64
	Shape       string // the call's that is least settled, if the user has answered about it
	Answers     cellib.Precedent
	Taught      float64 // how far the user's answers have moved its mean
	Stated      *Prior  // the one that moved it, if any
}

// Probability returns the posterior's mean.
func (p *Posterior) Probability() float64 { return p.Alpha / (p.Alpha + p.Beta) }

// Beyond MaxCounted, a belief's variance would be lost in rounding.
const MaxCounted = 1e12

// posterior is the run of a belief's node. It gives the Beta with the mean and variance of the
// structure average, which is all that the value of one more answer depends on.
//
// Plain conditioning on thousands of trained calls would take hundreds of answers to move. So a
// belief with :confidence, or a stated prior, keeps a context's own answers out of the average,
// caps what the average is worth, and then adds those answers.
func (b *Belief) posterior(f *runtime.Frame) runtime.Value {
	s := cellib.ScopeOf(f)
	query := cellib.Query{Belief: b.Index, Apart: b.Confidence != nil || b.Grain != nil || len(b.Stated) > 0}
	for i, feature := range b.Features {
		if s.Call.Hides(feature.Name) {
			continue
		}
		v := f.Eval(feature.Node)
		if v.Failed() {
			return v
		}
		query.Context[i], query.Known = uint16(v.Num), query.Known|1<<i
	}
	if b.Subject != nil {
		subject := f.Eval(b.Subject)
		if subject.Failed() {
			return subject
		}
		query.Subject = subject.Text()
	}
	p := &Posterior{Estimate: s.Beliefs.Estimate(query), Query: query}
	mean, strength := p.Mean, min(p.Mean*(1-p.Mean)/p.Variance-1, MaxCounted) // a variance may round to 0
	stated := strength                                                        // what a stated prior is worth: all that it can be, however little has been seen there
	if b.Confidence != nil {
		limit := f.Eval(b.Confidence)
		if limit.Failed() {
			return limit
		}
		if limit.Num <= 0 {
			return runtime.Fail(b.Place, "the confidence of %s must be above 0", b.Name)
		}
		strength, stated = min(strength, limit.Num), limit.Num
	}
	for _, prior := range b.Stated {
		if p.Trained.Total() >= prior.Until {
			continue
		}
		holds := f.Eval(prior.When)
		if holds.Failed() {
			return holds
		}
		if bounded := min(max(mean, prior.AtLeast), prior.AtMost); holds.True() && bounded != mean {
			mean, strength, p.Stated = bounded, stated, prior
		}
	}
	p.Alpha, p.Beta = strength*mean, strength*(1-mean)
	if query.Apart {
		p.Alpha, p.Beta = p.Alpha+p.Own.Yes, p.Beta+p.Own.No
	}
	if b.Grain != nil {
		if err := b.byShape(f, p); err != nil {
			return runtime.Fail(b.Place, "%v", err)
		}
	}
	if p.Alpha != strength*mean || p.Beta != strength*(1-mean) {
		p.Taught = p.Probability() - mean
	}
	return runtime.Value{Ref: p}
}
