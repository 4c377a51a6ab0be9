package session

import "cmp"

// stalls holds the looser signs of a loop. They outlast a compaction, since a loop may be what fills the context.
type stalls struct {
	Alike    track // by results' likenesses
	Seen     recent[bool]
	Idle     int
	Failures map[uint64]streak // by family
	Approved map[string]int    // when each rule's ask last was
}

type streak struct {
	Failure uint64
	Length  int
}

// Like returns the past of a call, taking results that are alike for the same, and through compactions.
func (h *History) Like(identity uint64) Repeats { return h.stalls.Alike.of(identity) }

// IdleWaits returns how many waits have ended since a call changed something, or gave a result like none before.
func (h *History) IdleWaits() int { return h.stalls.Idle }

// SameErrors returns how many of a family's latest calls met one error, with no certain change since the first.
func (h *History) SameErrors(family uint64) int { return h.stalls.Failures[family].Length }

// Failing reports whether [History.SameErrors] counts anything for any family.
func (h *History) Failing() bool { return len(h.stalls.Failures) > 0 }

// SinceApproval returns, for each rule whose ask the user has approved, how many results have come since.
func (h *History) SinceApproval() map[string]int {
	since := make(map[string]int, len(h.stalls.Approved))
	for rule, time := range h.stalls.Approved {
		since[rule] = h.stalls.Alike.Clock - time
	}
	return since
}

func (s *stalls) approve(rule string) { put(&s.Approved, rule, s.Alike.Clock) }

func (s *stalls) result(o Outcome) {
	o.Identity = cmp.Or(o.Likeness, o.Identity)
	changed := o.Changes && !o.Waits
	switch {
	case changed || !s.Seen.get(o.Identity):
		s.Idle = 0
	case o.Waits:
		s.Idle++
	}
	s.Seen.put(o.Identity, true)

	if changed {
		clear(s.Failures)
	}
	if o.Failure == 0 {
		delete(s.Failures, o.Family)
	} else if earlier := s.Failures[o.Family]; earlier.Failure == o.Failure {
		s.Failures[o.Family] = streak{o.Failure, earlier.Length + 1}
	} else {
		put(&s.Failures, o.Family, streak{o.Failure, 1})
	}

	if o.Waits {
		o.Identity = uint64(s.Alike.Clock) // like no other, since waiting has its own bound
	}
	s.Alike.result(o)
}
