package engine

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A model is one belief's evidence, by subject, and the averages that have been asked of it.
type model struct {
	*policy.Belief
	policy *policy.Policy

	mu      sync.Mutex
	trained map[string]rows
	others  map[string]rows // pooled, and answers about less than a context
	own     map[string]rows
	narrow  map[string]rows // those of others that are the user's, so as to be shown as theirs
	all     rows            // of every subject; nil until it is needed
	fits    map[fitKey]*fit
	aside   map[lack]float64 // the weight of the evidence that does not count
	fading  *fading          // nil unless it has a half-life
}

// A fitKey picks a subject, and the features that are known; counts are summed over the others.
type fitKey struct {
	subject string
	known   uint16
}

// whole returns the key under which every feature is known.
func (m *model) whole(subject string) fitKey { return fitKey{subject, 1<<len(m.Features) - 1} }

// Limits on what a model keeps of work that it can do again.
const (
	maxEstimates = 4096
	maxFits      = 256
)

func newModel(p *policy.Policy, b *policy.Belief, known knowledge) *model {
	m := &model{Belief: b, policy: p, trained: map[string]rows{}, others: map[string]rows{}, own: map[string]rows{}, fits: map[fitKey]*fit{}}
	m.narrow = map[string]rows{}
	if b.HalfLife > 0 {
		m.fading = &fading{archive: known.archive, stale: true}
	}
	for _, trained := range b.Trained {
		rowsOf(m.trained, trained.Subject).add(trained.Row)
	}
	for s := range known.pooled.of(b.Name) {
		if m.setAside(s, fleetAnswers) {
			continue
		}
		if m.fading != nil {
			m.fading.pooled = append(m.fading.pooled, m.dated(s, false))
		} else {
			rowsOf(m.others, s.subject).add(m.row(s))
		}
	}
	m.learn(known.own)
	return m
}

func (m *model) inUse() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.fits) > 0
}

func (m *model) row(s sum) belief.Row {
	context := m.Context(func(feature string) (string, bool) {
		value := s.context.Get(feature)
		return value, value != ""
	})
	outcome := max(0, slices.Index(m.Outcomes, s.context.Get(outcomeMark)))
	return belief.Row{Context: context, Outcome: uint16(outcome), Counts: s.Counts}
}

// add files a row as the user's own, or else among the others.
func (m *model) add(subject string, row belief.Row, own bool) {
	if own {
		rowsOf(m.own, subject).add(row)
	} else {
		rowsOf(m.others, subject).add(row)
	}
}

// refitAbove is the size of a batch beyond which fitting afresh beats updating.
const refitAbove = 32

func (m *model) learn(own tallies) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for s := range own.of(m.Name) {
		if m.setAside(s, ownAnswers) {
			continue
		}
		if m.fading != nil {
			m.fading.stale = true
			continue
		}
		s, isOwn := s.weighed()
		row := m.row(s)
		if m.add(s.subject, row, isOwn); !isOwn {
			rowsOf(m.narrow, s.subject).add(row)
		}
		if m.all = nil; len(own) > refitAbove || m.Borrow > 0 {
			clear(m.fits)
		}
		for key, f := range m.fits {
			if key.subject == s.subject {
				f.learn(project(row, key.known), isOwn)
			}
		}
	}
}

// consult finds the fit that a query is about, and appends the query's context in it. The caller holds m.mu.
func (m *model) consult(q *cellib.Query, context []uint16) (*fit, []uint16) {
	if err := m.fade(q.Time); err != nil {
		panic(err) // the turn makes an ask of it
	}
	f, err := m.fit(fitKey{q.Subject, q.Known})
	if err != nil {
		panic(err) // only absurd counts get here
	}
	return f, appendKnown(context, q.Context[:], q.Known)
}

func (m *model) fit(key fitKey) (*fit, error) {
	if f := m.fits[key]; f != nil {
		return f, nil
	}
	f := &fit{
		own: m.own[key.subject].project(key.known), trained: m.trained[key.subject].project(key.known),
		others: m.others[key.subject].project(key.known), narrow: m.narrow[key.subject].project(key.known),
		estimates: map[string]cellib.Estimate{},
	}
	counted := rows{}
	counted.merge(f.own, f.others, f.trained.weighted(m.TrainingWeights()))
	if m.Borrow > 0 {
		f.all = m.everySubject().project(key.known)
		f.borrowed = m.borrowed(f.all, counted)
		counted.merge(f.borrowed)
	}
	if err := f.condition(m.Belief, bits.OnesCount16(key.known), counted.sorted()); err != nil {
		return nil, err
	}
	if len(m.fits) == maxFits {
		clear(m.fits)
	}
	m.fits[key] = f
	return f, nil
}

func (m *model) everySubject() rows {
	if m.all == nil {
		m.all = rows{}
		m.all.merge(flatten(m.own), flatten(m.others), flatten(m.trained).weighted(m.TrainingWeights()))
	}
	return m.all
}

// borrowed returns what a subject takes from the others. If subjects differ from their common mean as a sample of
// k cases would, then n cases of the others tell as much about this one as kn / (k + n) of its own.
func (m *model) borrowed(all, mine rows) rows {
	const rounding = 1e-9
	theirs, cases := rows{}, map[string]float64{}
	for key, row := range all {
		if row.Counts = row.Plus(belief.Weights{Yes: -1, No: -1}.Of(mine[key].Counts)); m.Cases(row.Counts) > rounding {
			theirs.add(row)
		}
	}
	for _, row := range theirs.sorted() {
		cases[string(contextKey(nil, row.Context, 0))] += m.Cases(row.Counts)
	}
	for key, row := range theirs {
		share := m.Borrow / (m.Borrow + cases[string(contextKey(nil, row.Context, 0))])
		row.Counts = belief.Weights{Yes: share, No: share}.Of(row.Counts)
		theirs[key] = row
	}
	return theirs
}
