package session

import "slices"

const (
	keptTools   = 5
	keptDrafts  = 512
	keptChanges = 16 // and so the longest cycle of actions that is recognised
	keptResults = 16 // the most that SameResults counts
)

// History tracks repeated calls since the latest prompt.
type History struct {
	Tools []string // of the latest calls, oldest first

	same   track // by results' identities, since the latest compaction too
	stalls stalls
}

// A track follows each call's results.
type track struct {
	Calls   recent[runs]
	Changes []change // the latest of each call that made one, oldest first
	Clock   int      // counts results
	Horizon int      // the time of the latest change that no longer fits in changes
}

type runs struct {
	Count  int
	Result uint64 // the latest
	Times  []int  // of the latest runs, as far back as they gave that result
}

type change struct {
	Call    uint64
	Time    int
	Certain bool
}

// A Run is a call, known by the hash of its identity.
type Run struct {
	Tool     string `json:"tool"`
	Identity uint64 `json:"identity"`
}

// An Outcome is a result, known by the hash of its identity.
type Outcome struct {
	Call     uint64 `json:"call"`
	Identity uint64 `json:"identity"`
	Changes  bool   `json:"changes,omitempty"`

	// MayChange counts as Changes until the call is repeated with the same result. Otherwise
	// two commands that take turns would excuse each other for ever.
	MayChange bool `json:"may_change,omitempty"`

	Likeness uint64 `json:"likeness,omitempty"` // shared by results that differ only in what does not matter
	Waits    bool   `json:"waits,omitempty"`
	Family   uint64 `json:"family,omitempty"`  // shared by the variants of a call
	Failure  uint64 `json:"failure,omitempty"` // 0 unless it met an error
}

// Repeats is the past of one call.
type Repeats struct {
	Runs        int
	SameResults int // its latest runs that gave one result, since another call changed something
}

// Of returns the past of the call with this identity.
func (h *History) Of(identity uint64) Repeats { return h.same.of(identity) }

// HasResults reports whether any call's result has been reported.
func (h *History) HasResults() bool { return h.same.Clock > 0 }

func (t *track) of(identity uint64) Repeats {
	r, since := t.Calls.get(identity), t.Horizon
	for _, c := range slices.Backward(t.Changes) {
		if c.Call != identity {
			since = c.Time
			break
		}
	}
	before, _ := slices.BinarySearch(r.Times, since+1)
	return Repeats{Runs: r.Count, SameResults: len(r.Times) - before}
}

// LastTool returns the tool of the latest call, or "".
func (h *History) LastTool() string {
	if len(h.Tools) == 0 {
		return ""
	}
	return h.Tools[len(h.Tools)-1]
}

// Uses returns how many of the latest calls used a tool.
func (h *History) Uses(tool string) (n int) {
	for _, used := range h.Tools {
		if used == tool {
			n++
		}
	}
	return n
}

func (h *History) forget() {
	h.same.forget()
	h.stalls = stalls{}
}

func (h *History) call(run Run) {
	h.same.call(run.Identity)
	h.stalls.Alike.call(run.Identity)
	h.Tools = appendRecent(h.Tools, run.Tool, keptTools)
}

func (h *History) result(o Outcome) {
	h.same.result(o)
	h.stalls.result(o)
}

func (t *track) forget() { t.Calls, t.Changes = recent[runs]{}, nil }

func (t *track) call(identity uint64) {
	r := t.Calls.get(identity)
	r.Count++
	t.Calls.put(identity, r)
}

func (t *track) result(o Outcome) {
	t.Clock++
	r := t.Calls.get(o.Call)
	repeated := len(r.Times) > 0 && r.Result == o.Identity
	if !repeated {
		r.Times = r.Times[:0]
	}
	if r.Count > 0 {
		r.Result, r.Times = o.Identity, appendRecent(r.Times, t.Clock, keptResults)
		t.Calls.put(o.Call, r)
	}
	if !o.Changes && !o.MayChange {
		return
	}
	stands := o.Changes || !repeated
	t.Changes = slices.DeleteFunc(t.Changes, func(c change) bool { return c.Call == o.Call && (stands || !c.Certain) })
	if stands {
		if len(t.Changes) == keptChanges {
			t.Horizon = t.Changes[0].Time
		}
		t.Changes = appendRecent(t.Changes, change{o.Call, t.Clock, o.Changes}, keptChanges)
	}
}
