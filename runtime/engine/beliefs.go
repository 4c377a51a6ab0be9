package engine

import (
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"sync"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// beliefs is a policy, with its beliefs fitted to its trained counts and the evidence so far.
type beliefs struct {
	policy   *policy.Policy
	models   []*model // for each of the policy's beliefs
	borrowed bool     // they are another's, which keeps them up to date

	// The beliefs of its bounds, which know only their trained counts.
	managed, untrusted func() *beliefs
}

func withBounds(p *policy.Policy) *beliefs {
	return &beliefs{
		policy:    p,
		managed:   sync.OnceValue(func() *beliefs { return newBeliefs(p.Managed.Policy, nil, nil) }),
		untrusted: sync.OnceValue(func() *beliefs { return newBeliefs(p.Untrusted.Policy, nil, nil) }),
	}
}

// A model is one belief's evidence, by subject, and the averages that have been asked of it.
type model struct {
	*policy.Belief
	policy *policy.Policy

	mu      sync.Mutex
	trained map[string]rows
	others  map[string]rows // pooled, and answers to rules
	own     map[string]rows
	fits    map[fitKey]*fit
	aside   map[lack]float64 // the weight of the evidence that does not count
}

// A fitKey picks a subject, and the features that are known; counts are summed over the others.
type fitKey struct {
	subject string
	known   uint16
}

// whole returns the key under which every feature is known.
func (m *model) whole(subject string) fitKey { return fitKey{subject, 1<<len(m.Features) - 1} }

type fit struct {
	average              *belief.Average
	own, trained, others rows
	estimates            map[string]cellib.Estimate
}

// Limits on what a model keeps of work that it can do again.
const (
	maxEstimates = 4096
	maxFits      = 256
)

// rows sums counts by context.
type rows map[string]belief.Row

func (r rows) add(row belief.Row) {
	key := string(contextKey(nil, row.Context))
	row.Yes, row.No = max(0, r[key].Yes+row.Yes), max(0, r[key].No+row.No)
	r[key] = row
}

func contextKey(key []byte, context []uint16) []byte {
	for _, value := range context {
		key = binary.LittleEndian.AppendUint16(key, value)
	}
	return key
}

func newBeliefs(policy *policy.Policy, own, pooled tallies) *beliefs {
	fresh := withBounds(policy)
	for _, b := range policy.Beliefs {
		m := &model{Belief: b, policy: policy, trained: map[string]rows{}, others: map[string]rows{}, own: map[string]rows{}, fits: map[fitKey]*fit{}}
		for _, trained := range b.Trained {
			rowsOf(m.trained, trained.Subject).add(trained.Row)
		}
		for s := range pooled.of(b.Name) {
			if !m.setAside(s, fleetAnswers) {
				rowsOf(m.others, s.subject).add(m.row(s))
			}
		}
		m.learn(own)
		fresh.models = append(fresh.models, m)
	}
	return fresh
}

func rowsOf(bySubject map[string]rows, subject string) rows {
	if bySubject[subject] == nil {
		bySubject[subject] = rows{}
	}
	return bySubject[subject]
}

// warm fits, ahead of any event, the beliefs that events have been asking of earlier.
func (bs *beliefs) warm(earlier *beliefs) {
	var group sync.WaitGroup
	for _, m := range bs.models {
		if m.Subject == nil && slices.ContainsFunc(earlier.models, func(e *model) bool { return e.Name == m.Name && e.inUse() }) {
			group.Go(func() { _, _ = m.fit(m.whole("")) }) // an event will meet any error again
		}
	}
	group.Wait()
}

func (m *model) inUse() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.fits) > 0
}

func (m *model) row(s sum) belief.Row {
	context := m.Context(func(feature string) (string, bool) {
		i := slices.IndexFunc(s.context, func(f wire.Feature) bool { return f.Name == feature })
		if i < 0 {
			return "", false
		}
		return s.context[i].Value, true
	})
	return belief.Row{Context: context, Counts: s.Counts}
}

func (bs *beliefs) learn(own tallies) {
	for _, m := range bs.models {
		m.learn(own)
	}
}

// refitAbove is the size of a batch beyond which fitting afresh beats updating.
const refitAbove = 32

func (m *model) learn(own tallies) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(own) > refitAbove {
		clear(m.fits)
	}
	for s := range own.of(m.Name) {
		if m.setAside(s, ownAnswers) {
			continue
		}
		s, isOwn := s.weighed()
		row := m.row(s)
		if isOwn {
			rowsOf(m.own, s.subject).add(row)
		} else {
			rowsOf(m.others, s.subject).add(row)
		}
		for key, f := range m.fits {
			if key.subject != s.subject {
				continue
			}
			projected := project(row, key.known)
			f.average = f.average.With(projected)
			clear(f.estimates)
			if isOwn {
				f.own.add(projected)
			} else {
				f.others.add(projected)
			}
		}
	}
}

// consult finds the fit that a query is about, and the query's context in it. The caller holds m.mu.
func (m *model) consult(q *cellib.Query, context []uint16) (*fit, []uint16) {
	f, err := m.fit(fitKey{q.Subject, q.Known})
	if err != nil {
		panic(err) // only absurd counts get here, and the turn makes an ask of it
	}
	return f, appendKnown(context, q.Context[:], q.Known)
}

// Estimate implements [cellib.Beliefs].
func (bs *beliefs) Estimate(q cellib.Query) cellib.Estimate {
	m := bs.models[q.Belief]
	m.mu.Lock()
	defer m.mu.Unlock()
	f, context := m.consult(&q, make([]uint16, 0, belief.MaxFeatures))
	key := contextKey(make([]byte, 0, 2*belief.MaxFeatures), context)
	estimate, cached := f.estimates[string(key)]
	if cached {
		return estimate
	}
	estimate.Own, estimate.Trained, estimate.Others = f.own[string(key)].Counts, f.trained[string(key)].Counts, f.others[string(key)].Counts
	estimate.Elsewhere = f.average.Besides(context)
	var without belief.Counts
	if q.Apart {
		without = estimate.Own
	}
	estimate.Mean, estimate.Variance = f.average.Moments(context, without)
	if len(f.estimates) == maxEstimates {
		clear(f.estimates)
	}
	f.estimates[string(key)] = estimate
	return estimate
}

// Leading implements [cellib.Beliefs].
func (bs *beliefs) Leading(q cellib.Query) int {
	m := bs.models[q.Belief]
	m.mu.Lock()
	defer m.mu.Unlock()
	f, context := m.consult(&q, nil)
	among := f.average.Leading(context)
	if among < 0 {
		return -1
	}
	known := q.Known
	for range among {
		known &= known - 1
	}
	return bits.TrailingZeros16(known)
}

func (m *model) fit(key fitKey) (*fit, error) {
	if f := m.fits[key]; f != nil {
		return f, nil
	}
	f := &fit{
		own: m.own[key.subject].project(key.known), trained: m.trained[key.subject].project(key.known),
		others: m.others[key.subject].project(key.known), estimates: map[string]cellib.Estimate{},
	}
	all := slices.AppendSeq(slices.Collect(maps.Values(f.own)), maps.Values(f.others))
	weights := m.TrainingWeights()
	for _, row := range f.trained {
		all = append(all, belief.Row{Context: row.Context, Counts: weights.Of(row.Counts)})
	}
	// Sums of floats depend on their order, and equal evidence should give equal beliefs.
	slices.SortStableFunc(all, func(a, b belief.Row) int { return slices.Compare(a.Context, b.Context) })
	var err error
	if f.average, err = belief.Fit(bits.OnesCount16(key.known), m.Prior, all); err != nil {
		return nil, err
	}
	if len(m.fits) == maxFits {
		clear(m.fits)
	}
	m.fits[key] = f
	return f, nil
}

// project drops the features that are not known from a row.
func project(row belief.Row, known uint16) belief.Row {
	return belief.Row{Context: appendKnown(nil, row.Context, known), Counts: row.Counts}
}

func (r rows) project(known uint16) rows {
	projected := make(rows, len(r))
	for _, row := range r {
		projected.add(project(row, known))
	}
	return projected
}

func appendKnown(to, context []uint16, known uint16) []uint16 {
	for i, value := range context {
		if known&(1<<i) != 0 {
			to = append(to, value)
		}
	}
	return to
}
