package engine

import (
	"container/list"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

// maxPending is how many of a session's calls keep their input while they wait for a result.
const maxPending = 256

// A conversation is a session that is in memory.
type conversation struct {
	free chan struct{} // holds a token unless a turn has the session; unlike a mutex, it can be waited for in vain
	memory
	log      Log // has all of it, unless it is unsaved; may be nil
	restored bool
	unsaved  bool // the journal lacks some of it

	// These belong to [sessions].
	id       string
	turns    int
	size     int
	lastUsed time.Time
	element  *list.Element
	backlog  []postponed
}

// memory is what a session's events have left: what the policy may read, and the verdicts that
// later events may refer to.
type memory struct {
	session.State
	decided  map[string]*decided    // calls and named decisions, by id
	routes   map[string]*decided    // by id, which a call may have too
	replaced map[verdict][]Evidence // what was taught about verdicts whose ids have been used again
	accrued  []Evidence             // the running tallies of its usage
	pending  []*decided             // oldest first
	held     int                    // the size of their inputs
	retired  map[uint64]bool        // the ids, hashed, of verdicts left to the log, and whether they have taught anything
	verdicts int                    // how many there have been
	seen     map[uint64]bool        // the type and id of other events, hashed
	allowed  map[uint64]bool        // the identities of calls that may run once
	refused  map[uint64]bool        // the identities of calls refused since the latest prompt
	told     map[uint64]bool        // the shapes, hashed, that the user knows to have gone quiet
	era      int                    // how many times the session has ended
	begun    bool                   // it has had an event
	finished bool                   // its latest event was an end
	ended    *session.State         // as it was before that end, for a child that is yet to speak
	unstored []session.Legacy       // inherited by turns that stored nothing

	sinceCheckpoint int // events
}

// A verdict is all that the keys of a decision's evidence are made from.
type verdict struct {
	id          string
	era         int
	fingerprint uint64
}

// decided is a call, a named decision or a route, and what came of it.
type decided struct {
	verdict
	nth      int         // in its session
	event    *wire.Event // nil once it is of no more use
	size     int         // of its input
	reply    wire.Reply
	decision string // "" for a call
	identity uint64
	shadow   bool
	held     bool // see [session.Change.Held]
	saves    bool // its files may have changed since, so its reply is never given again
	returned bool
	chosen   []string // the secret patterns that its result called for; a repeat finds the input gone
	foreseen *masking
	excused  bool // an allow event has named it
	letRun   bool // by an allowance
	subjects map[string]string
	shapes   *shapes
	project  string
	judged   *judgements
	taught   []Evidence

	managedIdentity uint64 // as the managed rules see it
}

// A change is what one event did to a conversation. It is stored as [Record.Change].
type change struct {
	session.Change
	Fingerprint uint64            `json:"fingerprint,omitempty"`
	Subjects    map[string]string `json:"subjects,omitempty"`
	Shapes      *shapes           `json:"shapes,omitempty"`
	Told        uint64            `json:"told,omitempty"`
	Judged      *judgements       `json:"judged,omitempty"`
	Allowed     uint64            `json:"allowed,omitempty"`
	Excused     bool              `json:"excused,omitempty"` // the call used its allowance up
	Taught      []Evidence        `json:"taught,omitempty"`
	Chosen      []string          `json:"chosen,omitempty"` // see decided
	Foreseen    *masking          `json:"foreseen,omitempty"`
	Private     bool              `json:"private,omitempty"`
}

func (c *conversation) saw(event *wire.Event) bool { return c.seen[seenAs(event)] }

func seenAs(event *wire.Event) uint64 { return xxhash.Sum64String(event.Type + " " + event.ID) }

// apply makes an event's change, both as events come and as the session is restored.
func (c *conversation) apply(event *wire.Event, reply *wire.Reply, ch *change) {
	c.Apply(&ch.Change)
	c.noteLoss(event)
	c.begun, c.sinceCheckpoint = true, c.sinceCheckpoint+1
	if ch.Prompt != nil {
		c.refused = nil
	}
	if ch.Told != 0 {
		put(&c.told, ch.Told, true)
	}
	if ch.Inherited != nil {
		c.unstored = nil
	}
	if event.Type != wire.End {
		c.ended = nil
	} else if !c.finished {
		c.ended = new(c.State)
	}
	c.finished = event.Type == wire.End
	about := c.decided[event.ID]
	switch event.Type {
	case wire.Call, wire.Decide:
		c.remember(&c.decided, event, reply, ch)
	case wire.Route:
		c.remember(&c.routes, event, reply, ch)
	case wire.Answer:
		about.teach(ch.Taught)
		if about != nil && event.Withdraw {
			delete(c.refused, about.identity)
		} else if about != nil && about.decision == "" && about.reply.Action != wire.Block && event.Belief == "" && event.Approve != nil {
			put(&c.refused, about.identity, !*event.Approve)
		}
	case wire.Outcome:
		c.routes[event.ID].teach(ch.Taught)
	case wire.Allow:
		put(&c.allowed, ch.Allowed, !event.Withdraw)
		if about != nil {
			about.excused = !event.Withdraw
		}
		about.teach(ch.Taught)
	case wire.End:
		// Verdicts stay, since feedback may come long after.
		c.State, c.seen, c.allowed, c.refused, c.told = session.State{}, nil, nil, nil, nil
		c.era, c.accrued = c.era+1, nil
	case wire.Usage:
		c.accrued = replaced(c.accrued, ch.Taught)
		c.see(event)
	case wire.Result:
		if event.Notice {
			c.see(event)
			break
		}
		c.routes[c.Routing.Latest.ID].teach(ch.Taught)
		if about != nil {
			about.returned, about.chosen = true, ch.Chosen
			c.settle(about)
		} else {
			c.see(event)
		}
	default:
		c.see(event)
	}
}

func (c *conversation) see(event *wire.Event) {
	if event.ID != "" {
		put(&c.seen, seenAs(event), true)
	}
}

// inputLost reports whether a call waited so long that its input was let go, or was restored from a record without it.
func (d *decided) inputLost() bool {
	return d.decision == "" && (d.event == nil || d.event.Trimmed && d.event.Input == nil)
}

// teach notes what a verdict has now taught, in place of what had the same keys. The verdict is nil if its record has been pruned.
func (d *decided) teach(taught []Evidence) {
	if d != nil && taught != nil {
		d.taught = replaced(d.taught, taught)
	}
}

// replaced returns earlier evidence with later in place of whatever has its keys.
func replaced(earlier, later []Evidence) []Evidence {
	return append(slices.DeleteFunc(slices.Clone(earlier), func(e Evidence) bool { return hasKey(later, e.Key) }), later...)
}

// settled reports whether the verdict came from a rule or an error, and so not from any belief.
func (d *decided) settled() bool { return d.reply.Rule != "" || d.reply.Cause == wire.CauseError }

func (c *conversation) remember(byID *map[string]*decided, event *wire.Event, reply *wire.Reply, ch *change) {
	if ch.Excused {
		delete(c.allowed, ch.Call.Identity)
	}
	if event.ID == "" {
		return
	}
	d := &decided{
		verdict: verdict{event.ID, c.era, ch.Fingerprint},
		reply:   *reply, decision: event.Decision, identity: ch.Call.Identity,
		shadow: inShadow(event, reply), held: ch.Held, subjects: ch.Subjects, judged: ch.Judged, foreseen: ch.Foreseen,
	}
	c.verdicts++
	d.nth, d.letRun = c.verdicts, ch.Excused
	d.reply.Save, d.saves = nil, reply.Save != nil || reply.Saved != nil
	if d.shapes = ch.Shapes; d.shapes != nil {
		d.project = d.shapes.project(event)
	}
	if ch.Managed != nil {
		d.managedIdentity = ch.Managed.Call.Identity
	}
	// The journal replaces evidence by its key. An equal verdict has equal keys, so it must withdraw the same.
	if earlier := (*byID)[event.ID]; earlier != nil && earlier.taught != nil {
		put(&c.replaced, earlier.verdict, earlier.taught)
	}
	d.taught = c.replaced[d.verdict]
	put(byID, event.ID, d)
	if event.Type == wire.Call {
		c.await(d, event)
	}
	if c.verdicts%keptVerdicts == 0 && c.log != nil && !c.unsaved {
		c.retire(keptVerdicts)
	}
}

// await keeps a call's input for its result to be read by.
func (c *conversation) await(d *decided, call *wire.Event) {
	if len(c.pending) == maxPending {
		c.settle(c.pending[0])
	}
	d.event, d.size = new(*call), sizeOf(call.Input)
	c.pending, c.held = append(c.pending, d), c.held+d.size
}

// settle lets go of a call's input.
func (c *conversation) settle(d *decided) {
	if i := slices.Index(c.pending, d); i >= 0 {
		c.pending, c.held = slices.Delete(c.pending, i, i+1), c.held-d.size
	}
	d.event = nil
}

// estimate returns roughly how many bytes the conversation holds.
func (c *conversation) estimate() int {
	return 2048*(2+len(c.decided)+len(c.routes)+len(c.pending)) + c.Size() + c.held + 24*(len(c.seen)+len(c.retired))
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
