package policy

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// What a belief can rest on in one context.
const (
	OnPrior    = "prior"
	OnTraining = "training"
	OnOthers   = "others"  // the fleet's answers, and answers about a rule's verdict
	OnSimilar  = "similar" // evidence from other contexts alone
	OnAnswers  = "answers"
)

// start returns what a posterior rests on besides the user's own answers.
func (b *Belief) start(p *Posterior) string {
	switch {
	case p.Stated != nil:
		return OnPrior
	case b.Cases(p.Trained) > 0:
		return OnTraining
	case b.Cases(p.Others) >= 1:
		return OnOthers
	case p.Elsewhere || b.Cases(p.Others) > 0:
		return OnSimilar
	}
	return OnPrior
}

// Source returns what a posterior rests on most.
func (b *Belief) Source(p *Posterior) string {
	worth := p.Alpha + p.Beta + floats.Sum(p.Alphas)
	if b.Over == OverAmount {
		worth = p.Alpha
	}
	if p.Answers.Refused || 2*b.Cases(p.Own) >= worth {
		return OnAnswers
	}
	return b.start(p)
}

// leading returns the feature that does most to set the context apart and its value, or "" twice.
func (b *Belief) leading(f *runtime.Frame, p *Posterior) (feature, value string) {
	if p.Stated != nil {
		return p.Stated.First.Name, p.Stated.Values[p.Stated.First]
	}
	i := cellib.ScopeOf(f).Beliefs.Leading(p.Query)
	if i < 0 {
		return "", ""
	}
	return b.Features[i].Name, b.Features[i].Values[p.Query.Context[i]]
}

// Basis says what a posterior rests on, in words that can follow "This rests on".
func (b *Belief) Basis(f *runtime.Frame, p *Posterior) string {
	grounds := []string{map[string]string{
		OnPrior:    "a stated prior",
		OnTraining: "training (" + b.tell(p.Trained) + " like it)",
		OnOthers:   "other answers (" + b.tell(p.Others) + " like it)",
		OnSimilar:  "similar cases",
	}[b.start(p)]}
	if p.Answers.Refused {
		return "your answers (" + p.Answers.String() + ")" // whatever the features
	} else if p.Shape != "" {
		grounds = append(grounds, "your answers ("+p.Answers.String()+")")
	} else if b.Cases(p.Own) >= leastTold {
		grounds = append(grounds, "your answers ("+b.tell(p.Own)+")")
	}
	if b.Source(p) == OnAnswers {
		slices.Reverse(grounds)
	}
	text := strings.Join(grounds, " and ")
	if feature, value := b.leading(f, p); feature != "" {
		text += fmt.Sprintf(", chiefly that %s is %s", feature, value)
	}
	return text
}

// leastTold is the weight below which faded answers would read as none.
const leastTold = 0.05

func (b *Belief) tell(c belief.Counts) string {
	number := func(x float64) string { return strconv.FormatFloat(math.Round(10*x)/10, 'f', -1, 64) }
	cases := number(b.Cases(c)) + " cases"
	if cases == "1 cases" {
		cases = "1 case"
	}
	switch b.Over {
	case OverAmount:
		return fmt.Sprintf("a mean of %.4g in %s", c.Yes/c.No, cases)
	case OverOutcomes:
		return cases
	}
	return fmt.Sprintf("%s in %s of %s", b.Name, number(c.Yes), number(c.Total()))
}

// BasisParts lists what [Belief.BasisNode] can give besides the whole phrase.
func BasisParts() []string {
	return []string{"source", "feature", "value", "trained", "answers", "total", "all-cases", "all-total"}
}

// BasisNode returns the node for one of [BasisParts], or for the whole phrase if part is "".
func (b *Belief) BasisNode(g *runtime.Graph, part string) *runtime.Node {
	if count := map[string]func(*Posterior) float64{
		"trained":   func(p *Posterior) float64 { return b.Cases(p.Trained) },
		"answers":   func(p *Posterior) float64 { return b.Cases(p.Own) },
		"total":     func(p *Posterior) float64 { return p.Own.Yes },
		"all-cases": func(p *Posterior) float64 { return b.Cases(p.All) },
		"all-total": func(p *Posterior) float64 { return p.All.Yes },
	}[part]; count != nil {
		return derived(g, "basis "+part, b.Node, func(_ *runtime.Frame, v runtime.Value) float64 { return count(v.Ref.(*Posterior)) })
	}
	return g.Add("basis "+part, runtime.TextType, func(f *runtime.Frame) runtime.Value {
		v := f.Eval(b.Node)
		p, ok := v.Ref.(*Posterior)
		if !ok {
			return v
		}
		switch part {
		case "source":
			return runtime.Text(b.Source(p))
		case "feature":
			feature, _ := b.leading(f, p)
			return runtime.Text(feature)
		case "value":
			_, value := b.leading(f, p)
			return runtime.Text(value)
		}
		return runtime.Text(b.Basis(f, p))
	}, b.Node)
}
