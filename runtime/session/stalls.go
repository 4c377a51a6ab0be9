package session

import "cmp"

// stalls holds the looser signs of a loop. They outlast a compaction, since a loop may be what fills the context.
type stalls struct {
	alike    track // by results' likenesses
	seen     map[uint64]bool
	idle     int
	failures map[uint64]streak // by family
	approved map[string]int    // when each rule's ask last was
}

type streak struct {
	failure uint64
	length  int
}

// Like returns the past of a call, taking results that are alike for the same, and through compactions.
func (h *History) Like(identity uint64) Repeats { return h.stalls.alike.of(identity) }

// IdleWaits returns how many waits have ended since a call changed something, or gave a result like none before.
func (h *History) IdleWaits() int { return h.stalls.idle }

// SameErrors returns how many of a family's latest calls met one error, with no certain change since the first.
func (h *History) SameErrors(family uint64) int { return h.stalls.failures[family].length }

// Failing reports whether [History.SameErrors] counts anything for any family.
func (h *History) Failing() bool { return len(h.stalls.failures) > 0 }

// SinceApproval returns, for each rule whose ask the user has approved, how many results have come since.
func (h *History) SinceApproval() map[string]int {
	since := make(map[string]int, len(h.stalls.approved))
	for rule, time := range h.stalls.approved {
		since[rule] = h.stalls.alike.clock - time
	}
	return since
}

func (s *stalls) approve(rule string) { put(&s.approved, rule, s.alike.clock) }

func (s *stalls) result(o Outcome) {
	o.Identity = cmp.Or(o.Likeness, o.Identity)
	changed := o.Changes && !o.Waits
	switch {
	case changed || !s.seen[o.Identity]:
		s.idle = 0
	case o.Waits:
		s.idle++
	}
	put(&s.seen, o.Identity, true)

	if changed {
		clear(s.failures)
	}
	if o.Failure == 0 {
		delete(s.failures, o.Family)
	} else if earlier := s.failures[o.Family]; earlier.failure == o.Failure {
		s.failures[o.Family] = streak{o.Failure, earlier.length + 1}
	} else {
		put(&s.failures, o.Family, streak{o.Failure, 1})
	}

	if o.Waits {
		o.Identity = uint64(s.alike.clock) // like no other, since waiting has its own bound
	}
	s.alike.result(o)
}
