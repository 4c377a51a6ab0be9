package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// An Opinion is a belief in one context: a Beta, and the evidence for it.
// For an amount it is a Gamma, with Alpha its shape and Beta its rate, and its counts are a total and a number of cases.
type Opinion struct {
	Name    string        `json:"name"`
	Doc     string        `json:"doc,omitempty"`
	Place   string        `json:"place"`
	Subject string        `json:"subject,omitempty"`
	Outcome string        `json:"outcome,omitempty"` // the one of several that it is about
	Amount  bool          `json:"amount,omitempty"`
	Context wire.Features `json:"context"` // those of its features that fired

	Mean  float64 `json:"mean"`
	Low   float64 `json:"low"` // Low to High holds 90% of the probability
	High  float64 `json:"high"`
	Alpha float64 `json:"alpha"`
	Beta  float64 `json:"beta"`

	Own    YesNo  `json:"own"`             // the user's answers about this shape, or this whole context
	Others YesNo  `json:"others"`          // trained and pooled counts there
	Prior  string `json:"prior,omitempty"` // the place of a stated prior that moved it
	Shape  string `json:"shape,omitempty"` // of the call, if the user has answered about it
	Basis  string `json:"basis"`           // what it rests on, in words
}

// YesNo counts the times that a belief's statement was true, and false.
type YesNo struct {
	Yes float64 `json:"yes"`
	No  float64 `json:"no"`
}

func (c *YesNo) add(more belief.Counts) { c.Yes, c.No = c.Yes+more.Yes, c.No+more.No }

// reclaim takes the user's answers about a rule or a shape out of the others' counts, and returns them at their full weight.
func (c *YesNo) reclaim(narrow belief.Counts) belief.Counts {
	const exact = 1e6 // so that shares add up to whole answers
	round := func(n float64) float64 { return max(0, math.Round(n*exact)/exact) }
	c.Yes, c.No = round(c.Yes-narrow.Yes), round(c.No-narrow.No)
	return belief.Counts{Yes: round(narrow.Yes / borrowedShare), No: round(narrow.No / borrowedShare)}
}

// opinions returns what a frame believes: one opinion, or one for each of several outcomes.
func (t *turn) opinions(b *policy.Belief, frame *runtime.Frame) (all []Opinion) {
	p, ok := frame.Eval(b.Node).Ref.(*policy.Posterior)
	if !ok {
		return nil
	}
	o := Opinion{
		Name: b.Name, Doc: b.Doc, Place: b.Place.String(), Amount: b.Over == policy.OverAmount, Alpha: p.Alpha, Beta: p.Beta,
		Own: YesNo(p.Own), Others: YesNo(p.Trained.Plus(p.Others)), Basis: b.Basis(frame, p),
	}
	if yours := o.Others.reclaim(p.Narrow); p.Shape == "" { // or Own has them already
		o.Own.add(yours)
	}
	if b.Subject != nil {
		o.Subject = t.sentence(frame.Eval(b.Subject).Text())
	}
	if p.Shape != "" {
		o.Shape = t.shown(p.Shape) + ": " + p.Answers.String()
		o.Own.add(b.Counts(p.Answers))
	}
	if p.Stated != nil {
		o.Prior = p.Stated.Place.String()
	}
	for _, f := range b.Features {
		if value := frame.Peek(f.Node).Text(); value != "" && value != f.Values[f.Else] {
			o.Context = append(o.Context, wire.Feature{Name: f.Name, Value: value})
		}
	}
	for i, outcome := range b.Outcomes {
		one, own, others := o, p.Parts[i].Own.Yes, p.Parts[i].Trained.Yes+p.Parts[i].Others.Yes
		one.Outcome, one.Alpha, one.Beta = outcome, p.Alphas[i], floats.Sum(p.Alphas)-p.Alphas[i]
		one.Own, one.Others = YesNo{own, o.Own.Yes - own}, YesNo{others, o.Others.Yes - others}
		all = one.appendTo(all)
	}
	return o.appendTo(all)
}

// appendTo fills in the mean and the interval, unless the opinion has no proper measure.
func (o Opinion) appendTo(all []Opinion) []Opinion {
	switch {
	case !(o.Alpha > 0 && o.Beta > 0):
		return all
	case o.Amount:
		o.Mean, o.Low, o.High = o.Alpha/o.Beta, mathext.GammaIncRegInv(o.Alpha, 0.05)/o.Beta, mathext.GammaIncRegInv(o.Alpha, 0.95)/o.Beta
	default:
		o.Mean, o.Low, o.High = o.Alpha/(o.Alpha+o.Beta), mathext.InvRegIncBeta(o.Alpha, o.Beta, 0.05), mathext.InvRegIncBeta(o.Alpha, o.Beta, 0.95)
	}
	return append(all, o)
}

// modelOpinions returns the belief that each of a route's options is right.
func (t *turn) modelOpinions() (opinions []Opinion) {
	r := &router{turn: t, Routing: t.policy.Routing}
	defer r.release()
	for _, option := range t.reply.Options {
		opinions = append(opinions, t.opinions(r.Correct, r.rate(wire.Candidate{Model: option.Model}, 0).frame)...)
	}
	return opinions
}
