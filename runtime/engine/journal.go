package engine

import (
	"iter"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A Log holds what sessions have done.
type Log interface {
	// Session yields some of a session's records, oldest first, and stops after an error.
	Session(Part) iter.Seq2[*Record, error]

	// Checkpoint returns a session's latest from before some record, or with 0 its latest of all. It may be the zero value.
	Checkpoint(session string, before int64) (Checkpoint, error)
}

// A Journal keeps what an engine must not forget. Without one, an engine lives in memory alone.
type Journal interface {
	Log

	// Append returns once the record is committed, and synced too if it carries evidence.
	// The engine calls it from many goroutines, but in order for any one session.
	Append(*Record) error

	// SetCheckpoint keeps a checkpoint for as long as the journal likes.
	SetCheckpoint(session string, c Checkpoint) error
}

// A Part is some of a session.
type Part struct {
	Session       string
	After, Before int64  // bounds on Seq, both exclusive; 0 for none
	ID            string // narrows it to the events with this id, and the session's ends
}

// Has reports whether an event that is within the part's bounds belongs to it.
func (p Part) Has(eventType string, hasID bool) bool {
	return p.ID == "" || hasID || eventType == wire.End
}

// A Checkpoint stands for a session's first records, so that they need not be read.
type Checkpoint struct {
	Seq     int64 // of the last of them
	Records int   // how many they are
	Data    []byte

	// Expiries is the log's own count, given even with no checkpoint. The next checkpoint returns it, so that
	// one made from records that have since expired can be dropped.
	Expiries int
}

// A Record is an event as it may be stored: secrets are masked, and a result's output is gone.
type Record struct {
	Seq   int64      `json:"seq,omitempty"` // set by the journal
	Time  time.Time  `json:"time"`
	Event wire.Event `json:"event"`
	Reply wire.Reply `json:"reply,omitzero"`

	// Change is what the event did to its session, in the engine's own encoding.
	// A session is restored from its changes, so a later policy cannot rewrite its past.
	Change []byte `json:"-"`

	Evidence []Evidence `json:"evidence,omitempty"`
}

// InShadow reports whether the verdict went unenforced. A host in shadow mode enforces only what the managed rules say.
func (r *Record) InShadow() bool { return inShadow(&r.Event, &r.Reply) }

func inShadow(event *wire.Event, reply *wire.Reply) bool {
	return event.Shadow && (reply.Managed == nil || reply.Managed.Action != reply.Action)
}
