package policy

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// Shapes says what an answer about a call is about, and how far it moves the chance that the user would mind the next.
//
// Calls of one shape tend to be all fine or all not. A shape that is not fine is still approved now and then, so each
// approval divides the odds of that by a constant. A refusal shows that it is not, whatever was approved before.
type Shapes struct {
	Call, Destinations *runtime.Node // lists of strings
	Blamed, Sending    *runtime.Node // those of Call that a refusal is about, and that have a destination
	// Found gives the shape of what a rule found, from its text and from a list that holds it if it is a command.
	Found func(*runtime.Frame, []ref.Val) ref.Val

	Untaught, AfterRefusal *runtime.Node // the chance that the user minds what a rule finds, and what they have refused
	Weight, Borrowed       *runtime.Node // what an approval divides the odds by, and the share of that for other shapes
}

const (
	mostBorrowed = 0.5   // answers: too few to settle a shape that has none of its own
	surest       = 0.999 // so that some number of approvals outweighs any training
)

// chance returns how likely the user is to mind a shape, given how likely that was before their answers.
func (s *Shapes) chance(f *runtime.Frame, before float64, answers cellib.Precedent) (float64, error) {
	if answers == (cellib.Precedent{}) {
		return before, nil
	}
	refused, weight, share := f.Eval(s.AfterRefusal), f.Eval(s.Weight), f.Eval(s.Borrowed)
	if fault := cmp.Or(refused.Fault(), weight.Fault(), share.Fault()); fault != nil {
		return before, fault
	}
	approvals := float64(answers.Approved)
	if answers.Refused {
		before = max(before, refused.Num)
	} else {
		borrowed := share.Num * (float64(answers.Elsewhere) + share.Num*float64(answers.Others))
		approvals += min(max(borrowed, -mostBorrowed), mostBorrowed)
	}
	return lessLikely(before, math.Pow(weight.Num, approvals)), nil
}

func lessLikely(p, factor float64) float64 {
	if factor > 1 {
		p = min(p, surest)
	}
	return p / (p + (1-p)*factor)
}

func (s *Shapes) destinations(f *runtime.Frame) []string {
	destinations, _ := cellib.StringsOf(f.Eval(s.Destinations).CEL()) // a failure approves nothing
	return destinations
}

// sends reports whether a shape goes to one of the call's destinations. Merely to name one is not enough.
func (s *Shapes) sends(f *runtime.Frame, shape string) bool {
	sending, _ := cellib.StringsOf(f.Eval(s.Sending).CEL())
	return slices.Contains(sending, shape) && slices.ContainsFunc(s.destinations(f), func(d string) bool { return strings.Contains(shape, d) })
}

// approvedDestinations reports whether the call has destinations, and the user has approved each in this session.
func (s *Shapes) approvedDestinations(f *runtime.Frame, concern string) bool {
	answers, destinations := cellib.ScopeOf(f).Answers, s.destinations(f)
	return len(destinations) > 0 && !slices.ContainsFunc(destinations, func(d string) bool { return !answers.Approved(concern, d) })
}

// A Grain says how narrowly the answers to a belief apply.
type Grain struct {
	*Shapes
	Within        []*Feature // an answer holds only where these have the same values
	ByDestination bool
}

// Concern returns what a belief's answers are filed under, given the values of the call's features.
func (b *Belief) Concern(value func(*Feature) string) string {
	concern := b.Name
	for _, feature := range b.Grain.Within {
		if v := value(feature); v != feature.Values[feature.Else] {
			concern += " (" + feature.Name + " " + v + ")"
		}
	}
	return concern
}

// Counts returns the answers that still bear on a shape, as the belief's yeses and noes.
func (b *Belief) Counts(answers cellib.Precedent) belief.Counts {
	counts := belief.Counts{Yes: float64(answers.Approved)}
	if answers.Refused {
		counts.No = 1
	}
	if b.Refusal {
		counts.Yes, counts.No = counts.No, counts.Yes
	}
	return counts
}

// byShape moves a posterior by the answers about the call's shapes. The shape that is most likely to be minded decides.
func (b *Belief) byShape(f *runtime.Frame, p *Posterior) error {
	minded, refusals, approvals := p.Probability(), p.Own.Yes, p.Own.No
	if !b.Refusal {
		minded, refusals, approvals = 1-minded, approvals, refusals
	}
	before := minded
	// Where an answer had no shape, its context stood for one.
	minded, err := b.Grain.chance(f, minded, cellib.Precedent{Approved: int(approvals / (1 + refusals))})
	if s := cellib.ScopeOf(f); err == nil && s.Answers != nil && !s.Call.Opaque() {
		if concern := b.Concern(func(feature *Feature) string { return f.Eval(feature.Node).Text() }); s.Answers.Any(concern) {
			minded, err = b.Grain.leastSettled(f, concern, minded, p)
		}
	}
	if minded != before {
		strength := p.Alpha + p.Beta
		minded = max(minded, 1/MaxCounted)
		if p.Alpha, p.Beta = strength*minded, strength*(1-minded); !b.Refusal {
			p.Alpha, p.Beta = p.Beta, p.Alpha
		}
	}
	return err
}

func (g *Grain) leastSettled(f *runtime.Frame, concern string, before float64, p *Posterior) (float64, error) {
	list := f.Eval(g.Call)
	shapes, _ := cellib.StringsOf(list.CEL())
	if list.Failed() {
		return before, list.Fault()
	} else if len(shapes) == 0 {
		return before, nil
	}
	held, highest := g.ByDestination && g.approvedDestinations(f, concern), 0.0
	for _, shape := range shapes {
		answers := cellib.ScopeOf(f).Answers.About(concern, shape)
		answers.Others = 0 // they are in the belief's average
		chance, err := g.chance(f, before, answers)
		if err != nil {
			return before, err
		}
		// A destination vouches for the shapes that go there, and for nothing new that is chained to them.
		if held && (answers.Approved > 0 || !answers.Refused && g.sends(f, shape)) || chance < highest {
			continue
		}
		if highest, p.Shape, p.Answers = chance, "", answers; answers.Refused || answers.Approved > 0 {
			p.Shape = shape
		}
	}
	return highest, nil
}
