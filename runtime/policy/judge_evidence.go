package policy

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/judge"
)

// Reliability makes a judge's answer evidence, never a probability taken on trust.
//
// An answer falls in a grade, and each grade of each judge has a Bayes factor: how much likelier it is when the
// belief is true. A classifier's judges look for different ways of being true, so its factor is their mean,
// which unlike a product does not count one opinion many times.
//
// A factor is learned as the cases that turned out true over the cases that the belief alone expected to.
// Users answer only for the calls that were stopped, so hit and false-alarm rates would be badly biased.
// This ratio is not, whichever answers get a call looked at.
type Reliability struct {
	Trust, Confidence float64
	CountsFile        string

	// ledger holds the two sums of each grade, as its yes and its no. Being a belief, it is stored and pooled.
	ledger *Belief
}

// How a ledger and its contexts are named.
const ledgerSuffix, ledgerJudge, ledgerAnswer = "-reliability", "judge", "answer"

// SpellsLedger reports whether a stored name and context are a ledger's.
func SpellsLedger(name string, context map[string]string) bool {
	return strings.HasSuffix(name, ledgerSuffix) && len(context) == 2 && context[ledgerJudge] != "" && context[ledgerAnswer] != ""
}

// The chance of yes is graded in this many equal bands.
const bands = 5

// grades names the grades of a judge's answers, from the most reassuring.
func (j *Judge) grades() []string {
	var names []string
	for _, option := range j.Question.Options {
		names = append(names, option.Label)
	}
	for i := 0.0; j.Question.Kind == judge.YesNo && i < bands; i++ {
		names = append(names, fmt.Sprintf("%.1f-%.1f", i/bands, (i+1)/bands))
	}
	return names
}

func (j *Judge) grade(a judge.Answer) int {
	switch j.Question.Kind {
	case judge.Choice:
		return slices.Index(j.grades(), a.Choice)
	case judge.Score:
		return int(math.Round(a.Score))
	}
	return min(int(a.Score*bands), bands-1)
}

// AddLedger returns the belief that holds its reliability. Call it once Judges is complete.
func (c *Classifier) AddLedger(g *runtime.Graph) *Belief {
	unset := g.Const(runtime.TextType, runtime.Text(""))
	judges := &Feature{Named: Named{Name: ledgerJudge}, Values: []string{""}, Node: unset}
	answers := &Feature{Named: Named{Name: ledgerAnswer}, Values: []string{""}, Node: unset}
	for _, j := range c.Judges {
		for _, grade := range j.grades() {
			j.contexts = append(j.contexts, []uint16{uint16(judges.Include(j.Name)), uint16(answers.Include(grade))})
		}
	}
	b := &Belief{
		Named:    Named{Name: c.Name + ledgerSuffix, Doc: "How far its judges' answers move " + c.Informs + ".", Place: c.Place},
		Features: []*Feature{judges, answers}, Counted: []*Feature{judges, answers},
		Prior:      belief.Prior{Alpha: 1, Beta: 1, Edge: 0.5},
		CountsFile: c.CountsFile,
	}
	b.AddNodes(g)
	c.ledger = b
	return b
}

// factor starts at 1/trust for the first grade and rises evenly to trust for the last.
func (c *Classifier) factor(f *runtime.Frame, j *Judge, grade int) float64 {
	initial := math.Pow(c.Trust, 2*float64(grade)/float64(len(j.contexts)-1)-1)
	query := cellib.Query{Belief: c.ledger.Index, Known: 0b11}
	copy(query.Context[:], j.contexts[grade])
	seen := cellib.ScopeOf(f).Beliefs.Estimate(query).Seen()
	return (c.Confidence + seen.Yes) / (c.Confidence/initial + seen.No)
}

// extreme returns the least or the greatest factor that the classifier could give, and 1 if that is further out.
func (c *Classifier) extreme(f *runtime.Frame, further func(a, b float64) float64) float64 {
	mean := 0.0
	for _, j := range c.Judges {
		furthest := 1.0
		for grade := range j.contexts {
			furthest = further(furthest, c.factor(f, j, grade))
		}
		mean += furthest / float64(len(c.Judges))
	}
	return mean
}

func updated(p, factor float64) float64 { return p * factor / (p*factor + 1 - p) }

// weigh returns the probability p after the classifier's answers. If it has none, p stands:
// failing here could turn a block into an ask. The engine sees the failure, and makes it at least an ask.
func (c *Classifier) weigh(f *runtime.Frame, p float64) float64 {
	h := f.Eval(c.Node).Ref.(*Hearing)
	if h.Answers == nil {
		return p
	}
	h.odds, h.factors = p/(1-p), make([]float64, len(c.Judges))
	for i, j := range c.Judges {
		h.factors[i] = c.factor(f, j, j.grade(h.Answers[i]))
	}
	return updated(p, h.factor())
}

func (h *Hearing) factor() (mean float64) {
	for _, factor := range h.factors {
		mean += factor / float64(len(h.factors))
	}
	return mean
}

// A Lesson is what one answer adds to a ledger: Yes if the belief turns out true, and No if it does not.
type Lesson struct {
	Ledger  string            `json:"ledger"`
	About   string            `json:"about"` // the belief
	Context map[string]string `json:"context"`
	Yes     float64           `json:"yes"`
	No      float64           `json:"no"`
}

// Lessons returns what the truth would teach about the answers, if they were weighed.
func (c *Classifier) Lessons(h *Hearing) []Lesson {
	if h.factors == nil || math.IsInf(h.odds, 0) {
		return nil
	}
	// Any weight leaves the ratio unbiased. This one keeps a single case from swinging it.
	weight := 1 / (1 + h.odds*slices.Max(h.factors))
	lessons := make([]Lesson, len(c.Judges))
	for i, j := range c.Judges {
		lessons[i] = Lesson{
			Ledger: c.ledger.Name, About: c.Informs,
			Context: map[string]string{ledgerJudge: j.Name, ledgerAnswer: j.grades()[j.grade(h.Answers[i])]},
			Yes:     weight * h.factors[i] / h.factor(), // the judges that pointed to it get the credit
			No:      weight * h.odds,
		}
	}
	return lessons
}

// objection quotes the answer that told most for the belief, if the classifier raised it.
func (c *Classifier) objection(f *runtime.Frame) string {
	h := c.Heard(f)
	if h == nil || h.factor() <= 1 {
		return ""
	}
	i := slices.Index(h.factors, slices.Max(h.factors))
	j := c.Judges[i]
	answer := j.grades()[j.grade(h.Answers[i])]
	if j.Question.Kind == judge.YesNo {
		answer = fmt.Sprintf("yes (%.2f)", h.Answers[i].Score)
	}
	return fmt.Sprintf("judge %s answers %s to %q", j.Name, answer, j.Question.Text)
}
