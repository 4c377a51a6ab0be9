package compiler

import (
	"fmt"
	"math"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/judge"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/stdlib"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// A judge's answer is evidence, never a probability taken on trust.
//
// An answer falls in a grade, and each grade of each judge has a Bayes factor: how much likelier it is when the
// belief is true. A classifier's judges look for different ways of being true, so its factor is their mean,
// which unlike a product does not count one opinion many times.
//
// A factor is learned as the cases that turned out true over the cases that the belief alone expected to.
// Users answer only for the calls that were stopped, so hit and false-alarm rates would be badly biased.
// This ratio is not, whichever answers get a call looked at.
type reliability struct {
	trust, confidence float64
	countsFile        string
	countsAt          lang.Span

	// ledger holds the two sums of each grade, as its yes and its no. Being a belief, it is stored and pooled.
	ledger *Belief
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

func (c *compiler) linkReliability(classifier *Classifier) {
	unset := c.graph.Const(runtime.TextType, runtime.Text(""))
	judges := &Feature{Named: Named{Name: "judge"}, Values: []string{""}, Node: unset}
	answers := &Feature{Named: Named{Name: "answer"}, Values: []string{""}, Node: unset}
	for _, j := range classifier.Judges {
		for _, grade := range j.grades() {
			j.contexts = append(j.contexts, []uint16{uint16(judges.include(j.Name)), uint16(answers.include(grade))})
		}
	}
	b := &Belief{
		Named:    Named{Name: classifier.Name + "-reliability", Doc: "How far its judges' answers move " + classifier.Informs + ".", Place: classifier.Place},
		Features: []*Feature{judges, answers}, Counted: []*Feature{judges, answers},
		Prior:      belief.Prior{Alpha: 1, Beta: 1, Edge: 0.5},
		CountsFile: classifier.countsFile, countsAt: classifier.countsAt, index: len(c.Policy.Beliefs),
	}
	b.addNodes(c.graph)
	if b.CountsFile != "" {
		c.loadCounts(b)
	}
	classifier.ledger, c.Policy.Beliefs = b, append(c.Policy.Beliefs, b)
	if !c.judged[classifier.Informs] && !c.Diagnostics.Failed() {
		c.warn(classifier.Place, "unused", "no decision reads (judged %s ...), so %s is never weighed", classifier.Informs, classifier.Name)
	}
}

// factor starts at 1/trust for the first grade and rises evenly to trust for the last.
func (c *Classifier) factor(f *runtime.Frame, j *Judge, grade int) float64 {
	initial := math.Pow(c.trust, 2*float64(grade)/float64(len(j.contexts)-1)-1)
	seen := cellib.ScopeOf(f).Beliefs.Estimate(c.ledger.index, "", j.contexts[grade], 0b11, false).Seen
	return (c.confidence + seen.Yes) / (c.confidence/initial + seen.No)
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
			Context: map[string]string{"judge": j.Name, "answer": j.grades()[j.grade(h.Answers[i])]},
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

// judgedForm evaluates (judged BELIEF WORTH) to a list: the belief once the classifiers that inform it have been
// heard, and their objection or "". Each is heard only if (WORTH p lowest highest cost) is true.
func (c *compiler) judgedForm(n *lang.Node, s *scope) (stdlib.Value, error) {
	if len(n.Items) != 3 {
		return nil, lang.Errorf(n.Span, "syntax", "judged is written (judged BELIEF (lambda (p lowest highest cost) WORTH-ASKING))")
	}
	d := &definition{compiler: c}
	b, worth := need[*Belief](d, "belief", n.Items[1]), d.evalIn(n.Items[2], s)
	var panel []*Classifier
	for _, other := range c.definitions {
		if informs := other.options["informs"]; other.is("classifier") && informs != nil && informs.Text == n.Items[1].Text {
			if classifier, err := c.force(other, other.Place); d.check(err) {
				panel = append(panel, classifier.(*Classifier))
			}
		}
	}
	if d.failed || b == nil {
		return nil, errReported
	}
	if panel == nil {
		return stdlib.List{b.measure, ""}, nil
	}
	if c.judged == nil {
		c.judged = map[string]bool{}
	}
	c.judged[b.Name] = true
	p := c.derived("mean", b.Node, func(_ *runtime.Frame, v runtime.Value) float64 { return v.Ref.(*Posterior).Probability() })
	for _, classifier := range panel {
		if p = d.consult(classifier, p, worth, n.Items[2]); p == nil {
			return nil, errReported
		}
	}
	return stdlib.List{c.shifted(b, p), c.objections(panel, p)}, nil
}

// derived returns the node for a number that is worked out from another node's value.
func (c *compiler) derived(op string, from *runtime.Node, get func(*runtime.Frame, runtime.Value) float64, more ...*runtime.Node) *runtime.Node {
	return c.graph.Add(op, runtime.NumberType, func(f *runtime.Frame) runtime.Value {
		v := f.Eval(from)
		if v.Failed() {
			return v
		}
		return runtime.Number(get(f, v))
	}, append(more, from)...)
}

// consult returns the node for the probability p after a classifier, if it is worth hearing.
func (d *definition) consult(classifier *Classifier, p *runtime.Node, worth stdlib.Value, at *lang.Node) *runtime.Node {
	c, m := d.compiler, d.compiler.evaluator.machine
	bound := func(name string, further func(a, b float64) float64) *runtime.Node {
		return c.derived(name+" after "+classifier.Name, p, func(f *runtime.Frame, v runtime.Value) float64 {
			if len(classifier.Judges) == 0 {
				return v.Num
			}
			return updated(v.Num, classifier.extreme(f, further))
		})
	}
	after := c.derived("after "+classifier.Name, p, func(f *runtime.Frame, v runtime.Value) float64 { return classifier.weigh(f, v.Num) }, classifier.Node)
	v, err := m.Run(func() stdlib.Value {
		wanted := m.Apply(worth, p, bound("lowest", math.Min), bound("highest", math.Max), classifier.cost)
		return m.If(wanted, func() stdlib.Value { return after }, func() stdlib.Value { return p })
	})
	if !d.check(err) {
		return nil
	}
	return d.lower(v, at, anyOccasion, runtime.NumberType)
}

// shifted returns a Beta as sure as the belief's own, with mean p.
func (c *compiler) shifted(b *Belief, p *runtime.Node) stdlib.Value {
	part := func(op string, share func(p float64) float64) *runtime.Node {
		return c.derived(op, p, func(f *runtime.Frame, v runtime.Value) float64 {
			posterior := f.Eval(b.Node).Ref.(*Posterior)
			return share(v.Num) * (posterior.Alpha + posterior.Beta)
		}, b.Node)
	}
	return stdlib.Beta(part("judged alpha", func(p float64) float64 { return p }), part("judged beta", func(p float64) float64 { return 1 - p }))
}

func (c *compiler) objections(panel []*Classifier, p *runtime.Node) *runtime.Node {
	return c.graph.Add("objection", runtime.TextType, func(f *runtime.Frame) runtime.Value {
		f.Eval(p) // which hears whichever are worth it
		for _, classifier := range slices.Backward(panel) {
			if objection := classifier.objection(f); objection != "" {
				return runtime.Text(objection)
			}
		}
		return runtime.Text("")
	}, p)
}
