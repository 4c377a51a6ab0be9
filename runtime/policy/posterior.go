package policy

import (
	"slices"

	"github.com/google/cel-go/common/types/ref"
	"gonum.org/v1/gonum/floats"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A Posterior is a belief in one context.
type Posterior struct {
	ref.Val // lets a frame hold it; CEL never sees one
	cellib.Estimate
	Query       cellib.Query
	Alpha, Beta float64   // of a Beta, or the shape and the rate of a Gamma
	Alphas      []float64 // of a Dirichlet
	Shape       string    // the call's that is least settled, if the user has answered about it
	Answers     cellib.Precedent
	Taught      float64 // how far the user's answers have moved its mean
	Stated      *Prior  // the one that moved it, if any
}

// Chance returns the probability of one of several outcomes.
func (p *Posterior) Chance(outcome int) float64 { return p.Alphas[outcome] / floats.Sum(p.Alphas) }

// Amount returns the mean of a Gamma.
func (p *Posterior) Amount() float64 { return p.Alpha / p.Beta }

// Report puts a posterior's means in a reply.
func (b *Belief) Report(p *Posterior, reply *wire.Reply) {
	switch b.Over {
	case OverAmount:
		if reply.Amounts == nil {
			reply.Amounts = map[string]float64{}
		}
		reply.Amounts[b.Name] = p.Amount()
	case OverOutcomes:
		for i, outcome := range b.Outcomes {
			reply.Beliefs[b.Name+"."+outcome] = p.Chance(i)
		}
	default:
		reply.Beliefs[b.Name] = p.Probability()
	}
}

// Probability returns the mean of a Beta.
func (p *Posterior) Probability() float64 { return p.Alpha / (p.Alpha + p.Beta) }

// Beyond MaxCounted, a belief's variance would be lost in rounding.
const MaxCounted = 1e12

// posterior is the run of a belief's node. It gives the measure with the mean and variance of the
// structure average, which is all that the value of one more answer depends on.
//
// Plain conditioning on thousands of trained calls would take hundreds of answers to move. So a
// belief with :confidence, or a stated prior, keeps a context's own answers out of the average,
// caps what the average is worth, and then adds those answers.
func (b *Belief) posterior(f *runtime.Frame) runtime.Value {
	s := cellib.ScopeOf(f)
	query := cellib.Query{Belief: b.Index, Apart: b.Confidence != nil || b.Grain != nil || len(b.Stated) > 0, Time: s.Time}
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
	means, strength := p.Means, min(p.Strength, MaxCounted) // a variance may round to 0
	stated := strength                                      // what a stated prior is worth: all that it can be, however little has been seen there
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
		if b.Cases(p.Trained) >= prior.Until {
			continue
		}
		holds := f.Eval(prior.When)
		if holds.Failed() {
			return holds
		}
		i := max(0, slices.Index(b.Outcomes, prior.Outcome))
		if bounded := min(max(means[i], prior.AtLeast), prior.AtMost); holds.True() && bounded != means[i] {
			means, strength, p.Stated = withMean(means, i, bounded), stated, prior
		}
	}
	if b.Over != OverYesOrNo {
		p.settle(b.Over, means, strength)
		return runtime.Value{Ref: p}
	}
	mean := means[0]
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

// withMean changes one mean. The other outcomes, if there are any, share what is left as they did before.
func withMean(means []float64, i int, mean float64) []float64 {
	changed := slices.Clone(means)
	if len(means) > 1 {
		changed[i] = 0
		floats.Scale((1-mean)/floats.Sum(changed), changed)
	}
	changed[i] = mean
	return changed
}

// settle sets the parameters of a Gamma or a Dirichlet, adding the answers that were kept apart.
func (p *Posterior) settle(over Over, means []float64, strength float64) {
	for i, mean := range means {
		var own belief.Counts
		if p.Query.Apart {
			own = p.Parts[i].Own
		}
		if total := strength*mean + own.Yes; over == OverOutcomes {
			p.Alphas = append(p.Alphas, total)
		} else {
			p.Alpha = strength + own.No
			p.Beta = p.Alpha * p.Alpha / total
		}
	}
}
