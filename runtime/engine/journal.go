package engine

import (
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A Journal keeps what an engine must not forget. Without one, an engine lives in memory alone.
type Journal interface {
	// Append returns once the record is committed, and synced too if it carries evidence.
	// The engine calls it from many goroutines, but in order for any one session.
	Append(*Record) error

	// Session returns a session's records, oldest first.
	Session(id string) ([]Record, error)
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
