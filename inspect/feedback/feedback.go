// Package feedback turns what a person says of a logged decision into the event that tells the engine.
package feedback

import (
	"fmt"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

// What can be said of a decision.
const (
	Right    = "right"
	Wrong    = "wrong"
	Yes      = "yes" // to the call or the input, whatever was decided
	No       = "no"
	Allow    = "allow"
	Observed = "observed" // the caller adds an outcome or an amount
)

// Event returns the event that says mark of record, which is in s.
func Event(s *store.Store, record *engine.Record, mark string) (*wire.Event, error) {
	about, stopped := &record.Event, record.Reply.Action != wire.Proceed
	event := &wire.Event{Session: about.Session, ID: about.ID}
	good := mark == Right || mark == Yes
	switch {
	case about.Type != wire.Call && about.Type != wire.Route && about.Type != wire.Decide:
		return nil, fmt.Errorf("record %d is not a decision: its type is %s", record.Seq, about.Type)
	case about.Session == "" || about.ID == "":
		return nil, fmt.Errorf("decision %d was asked for without a session and an id, so nothing can be said of it", record.Seq)
	case mark == Allow && (about.Type != wire.Call || !stopped):
		return nil, fmt.Errorf("decision %d did not stop a call, so there is nothing to allow", record.Seq)
	case mark == Allow:
		event.Type = wire.Allow
	case mark == Observed && about.Type == wire.Route:
		return nil, fmt.Errorf("decision %d chose a model, so say right or wrong of it", record.Seq)
	case mark == Observed:
		event.Type = wire.Answer
	case !good && mark != Wrong && mark != No:
		return nil, fmt.Errorf("unknown feedback %q: want right, wrong, yes, no, observed or allow", mark)
	case about.Type == wire.Route:
		event.Type, event.Correct = wire.Outcome, &good
	case mark == Yes || mark == No:
		event.Type, event.Approve = wire.Answer, &good
	case about.Type == wire.Decide:
		return nil, fmt.Errorf("decision %d has actions of its own, so say yes or no to its input", record.Seq)
	default:
		event.Type, event.Approve = wire.Answer, new(good != stopped)
	}
	// Some hosts use an id again, and the engine takes it to mean the latest.
	latest, err := s.Latest(store.Filter{Session: about.Session, ID: about.ID, Types: []string{about.Type}})
	if err == nil && latest.Seq != record.Seq {
		err = fmt.Errorf("decision %d can no longer be marked: its session used the same id for decision %d", record.Seq, latest.Seq)
	}
	return event, err
}
