package engine

import (
	"container/list"
	"slices"
	"sync"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

// maxPending is how many of a session's calls keep their input while they wait for a result.
const maxPending = 256

// A conversation is a session as the engine knows it: what the policy may read, and the verdicts
// that later events may refer to.
type conversation struct {
	session.State
	decided map[string]*decided // by id
	pending []*decided          // oldest first
	seen    map[[2]string]bool  // the type and id of other events
	allowed map[uint64]bool     // the identities of calls that may run once
	era     int                 // how many times the session has ended

	mu       sync.Mutex
	restored bool
	finished bool // its latest event was an end
	unsaved  bool // the journal lacks some of it

	// These belong to [sessions].
	id       string
	turns    int
	size     int
	lastUsed time.Time
	element  *list.Element
}

// decided is a call, a named decision or a route, and what came of it.
type decided struct {
	event       *wire.Event // nil once it is of no more use
	reply       wire.Reply
	decision    string // "" for a call
	fingerprint uint64
	identity    uint64
	era         int
	shadow      bool
	returned    bool
	subjects    map[string]string
	judged      *judgements
	taught      []Evidence
}

// A change is what one event did to a conversation. It is stored as [Record.Change].
type change struct {
	session.Change
	Fingerprint uint64            `json:"fingerprint,omitempty"`
	Subjects    map[string]string `json:"subjects,omitempty"`
	Judged      *judgements       `json:"judged,omitempty"`
	Allowed     uint64            `json:"allowed,omitempty"`
	Excused     bool              `json:"excused,omitempty"` // the call used its allowance up
	Taught      []Evidence        `json:"taught,omitempty"`
}

func (c *conversation) saw(event *wire.Event) bool { return c.seen[[2]string{event.Type, event.ID}] }

// apply is the only way that a conversation changes, both as events come and as it is restored.
func (c *conversation) apply(event *wire.Event, reply *wire.Reply, ch *change) {
	c.Apply(&ch.Change)
	c.finished = event.Type == wire.End
	about := c.decided[event.ID]
	switch event.Type {
	case wire.Call, wire.Decide, wire.Route:
		c.remember(event, reply, ch)
	case wire.Answer, wire.Outcome:
		if about != nil {
			about.taught = ch.Taught
		}
	case wire.Allow:
		put(&c.allowed, ch.Allowed, true)
	case wire.End:
		// Verdicts stay, since feedback may come long after.
		c.State, c.seen, c.allowed = session.State{}, nil, nil
		c.era++
	default:
		if route := c.decided[c.Routing.Latest.ID]; event.Type == wire.Result && ch.Taught != nil && route != nil {
			route.taught = ch.Taught
		}
		if event.Type == wire.Result && about != nil {
			about.returned = true
			c.settle(about)
		} else if event.ID != "" {
			put(&c.seen, [2]string{event.Type, event.ID}, true)
		}
	}
}

func (c *conversation) remember(event *wire.Event, reply *wire.Reply, ch *change) {
	if ch.Excused {
		delete(c.allowed, ch.Call.Identity)
	}
	if event.ID == "" {
		return
	}
	d := &decided{
		reply: *reply, decision: event.Decision, fingerprint: ch.Fingerprint, identity: ch.Call.Identity,
		era: c.era, shadow: event.Shadow, subjects: ch.Subjects, judged: ch.Judged,
	}
	put(&c.decided, event.ID, d)
	if event.Type == wire.Call {
		if len(c.pending) == maxPending {
			c.settle(c.pending[0])
		}
		d.event = new(*event)
		c.pending = append(c.pending, d)
	}
}

// settle lets go of a call's input.
func (c *conversation) settle(d *decided) {
	d.event = nil
	if i := slices.Index(c.pending, d); i >= 0 {
		c.pending = slices.Delete(c.pending, i, i+1)
	}
}

// estimate returns roughly how many bytes the conversation holds.
func (c *conversation) estimate() int {
	return 1024 + c.Size() + 1024*len(c.decided) + 4096*len(c.pending) + 64*len(c.seen)
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
