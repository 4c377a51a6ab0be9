package session

const keptTools = 5

// History tracks repeated calls since the latest prompt or compaction.
type History struct {
	Tools []string // of the latest calls, oldest first

	calls   map[uint64]runs
	changes int // how many calls have changed something
}

type runs struct {
	count   int
	same    int    // how many of the latest gave result
	result  uint64 // the latest
	changes int    // History.changes just after it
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
}

// Repeats is the past of one call.
type Repeats struct {
	Runs        int
	SameResults int
}

// Of returns the past of the call with this identity.
func (h *History) Of(identity uint64) Repeats {
	r := h.calls[identity]
	if r.changes != h.changes {
		return Repeats{Runs: r.count}
	}
	return Repeats{Runs: r.count, SameResults: r.same}
}

func (h *History) forget() { h.calls = nil }

func (h *History) call(run Run) {
	if h.calls == nil {
		h.calls = map[uint64]runs{}
	}
	r := h.calls[run.Identity]
	r.count++
	h.calls[run.Identity] = r
	h.Tools = appendRecent(h.Tools, run.Tool, keptTools)
}

func (h *History) result(o Outcome) {
	r, known := h.calls[o.Call]
	if r.same > 0 && r.result == o.Identity && r.changes == h.changes {
		r.same++
	} else {
		r.same = 1
		if o.Changes {
			h.changes++
		}
	}
	if known {
		r.result, r.changes = o.Identity, h.changes
		h.calls[o.Call] = r
	}
}
