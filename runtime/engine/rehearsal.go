package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A Rehearsal decides by an engine's policy and beliefs, but in sessions of its own.
// It stores nothing, learns nothing and calls no judge.
type Rehearsal struct{ *Engine }

// Rehearse returns a rehearsal with no sessions. It is cheap: the fitted beliefs are shared.
func (e *Engine) Rehearse() Rehearsal {
	copied := &Engine{options: Options{Governor: e.options.Governor, Projects: e.options.Projects, Frozen: true}, hasher: e.hasher, scanner: e.scanner, precedents: e.precedents, rehearsed: e}
	copied.live.Store(e.live.Load())
	return Rehearsal{copied}
}

// RehearseFrom lends a rehearsal an event's session, and its parent, as they are in memory. They wait until it returns.
func (e *Engine) RehearseFrom(event *wire.Event, use func(Rehearsal) error) error {
	r := e.Rehearse()
	r.options.Client = e.options.Client
	for _, name := range slices.Compact([]string{event.Session, event.Parent}) {
		if name == "" {
			continue
		}
		live, err := e.sessions.open(name)
		if err != nil {
			return err
		}
		defer e.sessions.close(live)
		lent, err := r.sessions.open(name)
		if err != nil {
			return err
		}
		lent.memory = live.memory // what is only tried writes to nothing that they share
		r.sessions.close(lent)
	}
	return use(r)
}

// Resume gives a session the past that it had before some record, or with 0 all of it.
func (r Rehearsal) Resume(log Log, session string, before int64) error {
	c, err := r.sessions.open(session)
	if err != nil {
		return err
	}
	defer r.sessions.close(c)
	return c.resume(struct{ Log }{log}, before) // and so not a journal
}

// Restore does to a session what a record says that its event did.
func (r Rehearsal) Restore(record *Record) error {
	c, err := r.sessions.open(record.Event.Session)
	if err != nil {
		return err
	}
	defer r.sessions.close(c)
	return c.replay(record)
}

// Try returns the reply that an event would get, and leaves its session as it was.
func (r Rehearsal) Try(event *wire.Event) (wire.Reply, error) { return r.try(event, func(*turn) {}) }

func (r Rehearsal) try(event *wire.Event, inspect func(*turn)) (wire.Reply, error) {
	fresh := *event
	fresh.ID = "" // or it might be taken for a repeat, and not be decided at all
	var reply wire.Reply
	err := r.run(context.Background(), &fresh, &reply, func(t *turn) error {
		inspect(t)
		t.repeated = true // and so is not committed
		return nil
	})
	return reply, err
}

// Recorded returns the event to try for a record, once the records before it are restored.
//
// It supplies the answers that judges gave then. What was masked or cut from the stored event cannot be
// looked at again, so where such an event no longer gives a feature its recorded value, it supplies that too.
func (r Rehearsal) Recorded(record *Record) *wire.Event {
	event := record.Event
	event.Parent = ""
	r.inheritAsRecorded(record)
	if event.Time.IsZero() {
		event.Time = record.Time
	}
	event.Features = maps.Clone(event.Features)
	if event.World["judges"] == nil { // store 1 has them only in the reply
		for judge, answer := range record.Reply.Judges {
			put(&event.Features, judge, fmt.Sprint(answer))
		}
	}
	if !event.Trimmed || bool(event.Secondhand) {
		return &event
	}
	now, _ := r.Try(&event) // the caller will meet any error again
	for _, recorded := range record.Reply.Features {
		f := policy.Find(r.Policy().Features, recorded.Name)
		if f != nil && slices.Contains(f.Values, recorded.Value) && now.Features.Get(f.Name) != recorded.Value {
			put(&event.Features, f.Name, recorded.Value)
		}
	}
	return &event
}
