package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/belief"
)

// Over says what a belief is over.
type Over uint8

// What a belief can be over, and so which measure it is.
const (
	OverYesOrNo  Over = iota // a Beta
	OverOutcomes             // a Dirichlet
	OverAmount               // a Gamma, of the amount's mean
)

// A Belief is how often something is true, how it turns out or how large it is, given the values of some features.
type Belief struct {
	Named
	Index        int // in Policy.Beliefs
	Features     []*Feature
	Over         Over
	Prior        belief.Prior // for an amount, a shape and a rate
	Outcomes     []string
	OutcomePrior []float64
	HalfLife     time.Duration // 0 if evidence does not fade
	Borrow       float64       // the most cases that the other subjects are worth in a context
	Usage        string        // the field of usage events that teaches it, or ""
	Stated       []*Prior
	Refusal      bool     // a refusal, not an approval, counts as yes
	LearnsFrom   []string // the causes of the verdicts whose answers teach it; nil for all that teach no other

	// Node gives a [Posterior]. Subject, if not nil, says which of many such beliefs is meant.
	Node, Subject *runtime.Node
	Alpha, Beta   *runtime.Node   // of the posterior
	Alphas        []*runtime.Node // likewise, by outcome
	Untaught      *runtime.Node   // its mean without the user's answers about this context or shape
	Confidence    *runtime.Node   // may be nil
	Grain         *Grain          // nil unless its answers are about shapes of call

	Refinements []*Feature // those of Features that earlier answers were given without

	// Training.
	CountsFile       string
	Counted          []*Feature // the columns of that file
	Trained          []Trained
	BaseRate         float64       // the share of yeses in real life; 0 if the trained counts have it
	Label, LabelWhen *runtime.Node // may be nil
}

// Trained is a row of counts in the terms of a belief's own features.
type Trained struct {
	Subject string
	belief.Row
}

// Cases returns how many observations some of the belief's counts stand for.
func (b *Belief) Cases(c belief.Counts) float64 {
	if b.Over == OverAmount {
		return c.No
	}
	return c.Total()
}

// Refuses says why the belief cannot count an outcome, an amount or, given neither, a yes or a no; or returns "".
func (b *Belief) Refuses(outcome string, amount bool) string {
	switch {
	case b.Over == OverAmount && (!amount || outcome != ""):
		return b.Name + " takes an amount"
	case b.Over == OverOutcomes && (amount || outcome == ""):
		return b.Name + " takes an outcome: one of " + strings.Join(b.Outcomes, ", ")
	case b.Over == OverOutcomes && !slices.Contains(b.Outcomes, outcome):
		return fmt.Sprintf("%s has no outcome %q, only %s", b.Name, outcome, strings.Join(b.Outcomes, ", "))
	case b.Over == OverYesOrNo && (amount || outcome != ""):
		return b.Name + " takes a yes or a no"
	}
	return ""
}

// TrainingWeights returns what a trained yes and no count for, given the base rate.
func (b *Belief) TrainingWeights() belief.Weights {
	var all belief.Counts
	for _, row := range b.Trained {
		all = all.Plus(row.Counts)
	}
	return belief.Rebalance(all, b.BaseRate)
}

// Context places recorded feature values among the belief's contexts. A feature that was not
// recorded takes its else value. The policy must lack none of the values: see [Policy.Lacks].
func (b *Belief) Context(recorded func(feature string) (string, bool)) []uint16 {
	context := make([]uint16, len(b.Features))
	for i, f := range b.Features {
		index := f.Else
		if value, ok := recorded(f.Name); ok {
			index = slices.Index(f.Values, value)
		}
		context[i] = uint16(index)
	}
	return context
}

// Lacks says what the policy lacks of a feature value that evidence for b was recorded under, or returns "".
// Such evidence must be set aside: counted anywhere else, it would vouch for calls that it is not about.
func (p *Policy) Lacks(b *Belief, feature, value string) string {
	f := Find(b.Features, feature)
	switch {
	case f != nil && !slices.Contains(f.Values, value):
		return fmt.Sprintf("feature %s has no value %q", feature, value)
	case f == nil && Find(p.Features, feature) == nil:
		return fmt.Sprintf("the policy has no feature %q", feature)
	}
	return ""
}

// AddNodes sets Node, and those that are read from it.
func (b *Belief) AddNodes(g *runtime.Graph) {
	var args []*runtime.Node
	for _, f := range b.Features {
		args = append(args, f.Node)
	}
	for _, prior := range b.Stated {
		args = append(args, prior.When)
	}
	if g := b.Grain; g != nil {
		args = append(args, g.Call, g.Destinations, g.AfterRefusal, g.Weight, g.Borrowed)
	}
	args = slices.DeleteFunc(append(args, b.Subject, b.Confidence), func(n *runtime.Node) bool { return n == nil })
	b.Node = g.Add("belief "+b.Name, types.NewOpaqueType("belief"), b.posterior, args...)
	parameter := func(name string, get func(*Posterior) float64) *runtime.Node {
		return g.Add(name, runtime.NumberType, func(f *runtime.Frame) runtime.Value {
			v := f.Eval(b.Node)
			if posterior, ok := v.Ref.(*Posterior); ok {
				return runtime.Number(get(posterior))
			}
			return v
		}, b.Node)
	}
	b.Alpha = parameter("alpha", func(p *Posterior) float64 { return p.Alpha })
	b.Beta = parameter("beta", func(p *Posterior) float64 { return p.Beta })
	b.Untaught = parameter("untaught", func(p *Posterior) float64 { return p.Probability() - p.Taught })
	for i, outcome := range b.Outcomes {
		b.Alphas = append(b.Alphas, parameter("alpha of "+outcome, func(p *Posterior) float64 { return p.Alphas[i] }))
	}
}

// Chance returns the node for the probability of one of the belief's outcomes.
func (b *Belief) Chance(g *runtime.Graph, outcome int) *runtime.Node {
	return derived(g, "chance of "+b.Outcomes[outcome], b.Node, func(_ *runtime.Frame, v runtime.Value) float64 {
		return v.Ref.(*Posterior).Chance(outcome)
	})
}

// A Prior is what the author knows of a belief where some features have given values.
type Prior struct {
	Named
	When            *runtime.Node
	Outcome         string // whose share it bounds, for a belief over several
	AtLeast, AtMost float64
	Stakes          float64
	Until           float64 // it gives way in a context with so many trained cases
	Values          map[*Feature]string
	First           *Feature // as written
}

// AddNode sets When, which holds if the node of each feature gives the value beside it.
func (prior *Prior) AddNode(g *runtime.Graph, features []*runtime.Node, values []string) {
	prior.When = g.Add(fmt.Sprintf("are %q", values), runtime.BoolType, func(f *runtime.Frame) runtime.Value {
		for i, node := range features {
			if v := f.Eval(node); v.Failed() {
				return v
			} else if v.Text() != values[i] {
				return runtime.Bool(false)
			}
		}
		return runtime.Bool(true)
	}, features...)
}
