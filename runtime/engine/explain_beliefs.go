package engine

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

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

// A Survey is what one belief has learned, or one subject of it.
type Survey struct {
	Name     string   `json:"name"`
	Doc      string   `json:"doc,omitempty"`
	Place    string   `json:"place"`
	Subject  string   `json:"subject,omitempty"`
	Amount   bool     `json:"amount,omitempty"`
	Outcomes []string `json:"outcomes,omitempty"` // then each case counts as a yes

	Own      YesNo       `json:"own"`
	Others   YesNo       `json:"others"`
	Features []Relevance `json:"features"` // the likeliest first
	Contexts []Opinion   `json:"contexts"` // a few of the most telling
}

// Relevance is the probability, given the evidence, that a feature matters to a belief.
type Relevance struct {
	Name    string  `json:"name"`
	Doc     string  `json:"doc,omitempty"`
	Matters float64 `json:"matters"`
}

// How much of a belief a survey covers.
const (
	surveyedContexts = 8
	surveyedSubjects = 12
)

// Survey sums up each belief, under the default profile.
func (r Rehearsal) Survey() []Survey {
	surveys := []Survey{}
	for _, m := range r.live.Load().models {
		if len(m.Features) > 0 && !slices.Contains(r.Policy().Features, m.Features[0]) {
			continue // a classifier's ledger, whose counts are not of a probability
		}
		for _, subject := range m.subjects() {
			survey, contexts := m.survey(subject)
			for _, context := range contexts {
				survey.Contexts = append(survey.Contexts, r.opinionsIn(m.Belief, subject, context)...)
			}
			surveys = append(surveys, survey)
		}
	}
	return surveys
}

// subjects returns those that the user has taught, and then those that others have.
func (m *model) subjects() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	_ = m.fade(time.Time{}) // the reply to each event says why not
	subjects := slices.Sorted(maps.Keys(m.own))
	for _, subject := range slices.Concat(slices.Sorted(maps.Keys(m.trained)), slices.Sorted(maps.Keys(m.others))) {
		if len(subjects) < surveyedSubjects && !slices.Contains(subjects, subject) {
			subjects = append(subjects, subject)
		}
	}
	if len(subjects) == 0 && m.Usage != "" {
		return nil // its prior says nothing
	} else if m.Subject == nil || len(subjects) == 0 {
		return []string{""}
	}
	return subjects[:min(len(subjects), surveyedSubjects)]
}

func (m *model) survey(subject string) (Survey, [][]uint16) {
	m.mu.Lock()
	defer m.mu.Unlock()
	survey := Survey{Name: m.Name, Doc: m.Doc, Place: m.Place.String(), Subject: subject, Amount: m.Over == policy.OverAmount, Outcomes: m.Outcomes}
	fitted, err := m.fit(m.whole(subject))
	if err != nil {
		return survey, nil // the reply to each event says why
	}
	for i, matters := range fitted.average().Edges() {
		survey.Features = append(survey.Features, Relevance{m.Features[i].Name, m.Features[i].Doc, matters})
	}
	slices.SortStableFunc(survey.Features, func(a, b Relevance) int { return cmp.Compare(b.Matters, a.Matters) })

	own, all := m.own[subject], rows{}
	all.add(m.row(sum{})) // where nothing fires, even if nothing is known of it
	for _, row := range own {
		survey.Own.add(row.Counts)
		all.add(row)
	}
	for _, others := range []rows{m.trained[subject], m.others[subject]} {
		for _, row := range others {
			survey.Others.add(row.Counts)
			all.add(row)
		}
	}
	for _, row := range m.narrow[subject] {
		survey.Own.add(survey.Others.reclaim(row.Counts))
	}
	return survey, m.telling(own, all)
}

// telling picks the contexts that the user has taught most, and then by turns those with the most of
// each outcome. By size alone, every one would be an ordinary call.
func (m *model) telling(own, all rows) (contexts [][]uint16) {
	ranked := func(among rows, weight func(belief.Row) float64) []string {
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(among)), func(key string) bool { return !m.current(among[key].Context) })
		slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(weight(among[b]), weight(among[a])) })
		return keys[:min(len(keys), surveyedContexts)]
	}
	keys := ranked(own, func(row belief.Row) float64 { return m.Cases(row.Counts) })
	mostNo := ranked(all, func(row belief.Row) float64 { return row.No })
	for i, key := range ranked(all, func(row belief.Row) float64 { return row.Yes }) {
		keys = append(keys, key, mostNo[i])
	}
	for _, key := range keys {
		context := all[key].Context
		if len(contexts) < surveyedContexts && !slices.ContainsFunc(contexts, func(c []uint16) bool { return slices.Equal(c, context) }) {
			contexts = append(contexts, context)
		}
	}
	return contexts
}

// current reports whether an event could still be in a context: an edit may have removed one of its values.
func (m *model) current(context []uint16) bool {
	for i, f := range m.Features {
		if int(context[i]) >= len(f.Values) {
			return false
		}
	}
	return true
}

// opinionsIn evaluates a belief for an event of which only the features are known.
func (r Rehearsal) opinionsIn(b *policy.Belief, subject string, context []uint16) []Opinion {
	event := &wire.Event{Features: map[string]string{}}
	for _, f := range r.Policy().Features {
		event.Features[f.Name] = f.Values[f.Else]
	}
	for i, f := range b.Features {
		event.Features[f.Name] = f.Values[context[i]]
	}
	t := r.newTurn(event)
	defer t.release()
	if b.Subject != nil {
		t.frame.Pin(b.Subject, runtime.Text(subject))
	}
	return t.opinions(b, t.frame)
}

// Forecast returns the probability that the engine gives to a tally's belief, in the tally's context.
func (e *Engine) Forecast(tally Tally) (float64, bool) {
	b := policy.Find(e.Policy().Beliefs, tally.Belief)
	if b == nil || tally.Kind != Counts {
		return 0, false
	}
	t := e.newTurn(&wire.Event{})
	defer t.release()
	for _, f := range t.policy.Features {
		value := slices.Index(f.Values, tally.Context[f.Name])
		if value < 0 {
			value = f.Else
		}
		t.frame.Pin(f.Node, f.Value(value))
	}
	if b.Subject != nil {
		t.frame.Pin(b.Subject, runtime.Text(tally.Subject))
	}
	p, ok := t.frame.Eval(b.Node).Ref.(*policy.Posterior)
	if !ok {
		return 0, false
	}
	return p.Probability(), true
}
