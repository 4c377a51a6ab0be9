package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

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
