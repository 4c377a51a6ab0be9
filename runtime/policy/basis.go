package policy

import (
	"fmt"
	"strings"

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

// start returns what the posterior rests on besides the user's own answers.
func (p *Posterior) start() string {
	switch {
	case p.Stated != nil:
		return OnPrior
	case p.Trained.Total() > 0:
		return OnTraining
	case p.Others.Total() > 0:
		return OnOthers
	case p.Elsewhere:
		return OnSimilar
	}
	return OnPrior
}

// Source returns what the posterior rests on most.
func (p *Posterior) Source() string {
	if own := p.Own.Total(); p.Answers.Refused || own > 0 && 2*own >= p.Alpha+p.Beta {
		return OnAnswers
	}
	return p.start()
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
	share := func(c belief.Counts) string { return fmt.Sprintf("%s in %.0f of %.0f", b.Name, c.Yes, c.Total()) }
	grounds := []string{map[string]string{
		OnPrior:    "a stated prior",
		OnTraining: "training (" + share(p.Trained) + " like it)",
		OnOthers:   "other answers (" + share(p.Others) + " like it)",
		OnSimilar:  "similar cases",
	}[p.start()]}
	if p.Answers.Refused {
		return "your answers (" + p.Answers.String() + ")" // whatever the features
	} else if p.Shape != "" {
		grounds = append(grounds, "your answers ("+p.Answers.String()+")")
	} else if p.Own.Total() > 0 {
		grounds = append(grounds, "your answers ("+share(p.Own)+")")
	}
	if p.Source() == OnAnswers {
		grounds[0], grounds[1] = grounds[1], grounds[0]
	}
	text := strings.Join(grounds, " and ")
	if feature, value := b.leading(f, p); feature != "" {
		text += fmt.Sprintf(", chiefly that %s is %s", feature, value)
	}
	return text
}

// BasisParts lists what [Belief.BasisNode] can give besides the whole phrase.
var BasisParts = []string{"source", "feature", "value", "trained", "answers"}

// BasisNode returns the node for one of [BasisParts], or for the whole phrase if part is "".
func (b *Belief) BasisNode(g *runtime.Graph, part string) *runtime.Node {
	typ := runtime.TextType
	if part == "trained" || part == "answers" {
		typ = runtime.NumberType
	}
	return g.Add("basis "+part, typ, func(f *runtime.Frame) runtime.Value {
		v := f.Eval(b.Node)
		p, ok := v.Ref.(*Posterior)
		if !ok {
			return v
		}
		switch part {
		case "source":
			return runtime.Text(p.Source())
		case "feature":
			feature, _ := b.leading(f, p)
			return runtime.Text(feature)
		case "value":
			_, value := b.leading(f, p)
			return runtime.Text(value)
		case "trained":
			return runtime.Number(p.Trained.Total())
		case "answers":
			return runtime.Number(p.Own.Total())
		}
		return runtime.Text(b.Basis(f, p))
	}, b.Node)
}
