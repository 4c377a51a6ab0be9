package engine

import (
	"math/bits"
	"slices"
	"sync"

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

// knowledge is what beliefs are fitted to, besides their trained counts.
type knowledge struct {
	own, pooled tallies
	archive     Archive // has own, with dates
}

func withBounds(p *policy.Policy) *beliefs {
	return &beliefs{
		policy:    p,
		managed:   sync.OnceValue(func() *beliefs { return newBeliefs(p.Managed.Policy, knowledge{}) }),
		untrusted: sync.OnceValue(func() *beliefs { return newBeliefs(p.Untrusted.Policy, knowledge{}) }),
	}
}

func newBeliefs(policy *policy.Policy, known knowledge) *beliefs {
	fresh := withBounds(policy)
	for _, b := range policy.Beliefs {
		fresh.models = append(fresh.models, newModel(policy, b, known))
	}
	return fresh
}

// warm fits, ahead of any event, the beliefs that events have been asking of earlier.
func (bs *beliefs) warm(earlier *beliefs) {
	var group sync.WaitGroup
	for _, m := range bs.models {
		if m.Subject == nil && m.fading == nil && slices.ContainsFunc(earlier.models, func(e *model) bool { return e.Name == m.Name && e.inUse() }) {
			group.Go(func() { _, _ = m.fit(m.whole("")) }) // an event will meet any error again
		}
	}
	group.Wait()
}

func (bs *beliefs) learn(own tallies) {
	for _, m := range bs.models {
		m.learn(own)
	}
}

// Estimate implements [cellib.Beliefs].
func (bs *beliefs) Estimate(q cellib.Query) cellib.Estimate {
	m := bs.models[q.Belief]
	m.mu.Lock()
	defer m.mu.Unlock()
	f, context := m.consult(&q, make([]uint16, 0, belief.MaxFeatures))
	key := contextKey(make([]byte, 0, 2*belief.MaxFeatures+2), context, 0)
	estimate, cached := f.estimates[string(key)]
	if !cached {
		if len(f.estimates) == maxEstimates {
			clear(f.estimates)
		}
		estimate = f.estimate(m.Belief, slices.Clone(context), q.Apart) // the copy keeps context off the heap
		estimate.Own = estimate.Own.Plus(m.unrefined(f, q))
		f.estimates[string(key)] = estimate
	}
	return estimate
}

// unrefined returns the answers that were given about a context before its belief's refinements divided it.
func (m *model) unrefined(f *fit, q cellib.Query) belief.Counts {
	divided := false
	for i, feature := range m.Features {
		if q.Known&(1<<i) != 0 && int(q.Context[i]) != feature.Else && slices.Contains(m.Refinements, feature) {
			q.Context[i], divided = uint16(feature.Else), true
		}
	}
	if !divided {
		return belief.Counts{}
	}
	return f.own.at(appendKnown(nil, q.Context[:], q.Known), 0)
}

// Leading implements [cellib.Beliefs].
func (bs *beliefs) Leading(q cellib.Query) int {
	m := bs.models[q.Belief]
	m.mu.Lock()
	defer m.mu.Unlock()
	f, context := m.consult(&q, nil)
	among := f.average().Leading(context)
	if among < 0 {
		return -1
	}
	known := q.Known
	for range among {
		known &= known - 1
	}
	return bits.TrailingZeros16(known)
}
