// Package explain says why a decision went as it did, for the terminal and the dashboard alike.
//
// The log holds verdicts, not reasoning. So a logged decision is decided again, in its session as
// it was then but by the policy and the beliefs of now, and any difference is pointed out.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

// An Explanation is the reasoning about one event, beside what the log says of it.
type Explanation struct {
	Entry   Entry `json:"entry"`
	Input   any   `json:"input,omitempty"`   // masked
	Trimmed bool  `json:"trimmed,omitempty"` // the log holds it only in part

	Recorded *wire.Reply `json:"recorded,omitempty"` // nil for an event that is not from the log
	Notes    []string    `json:"notes,omitempty"`    // how the reasoning may differ from the real one
	Feedback []Entry     `json:"feedback,omitempty"` // what the user has said of it, oldest first

	// Reasoning is nil if the policy can no longer decide the event.
	*engine.Reasoning
	Origins map[string]Entry `json:"origins,omitempty"` // the calls that tainted values came from, by id
}

// Logged explains a record of s.
func Logged(e *engine.Engine, s *store.Store, record *engine.Record) (*Explanation, error) {
	if !slices.Contains(DecisionTypes(), record.Event.Type) {
		return nil, fmt.Errorf("%w: record %d is not a decision: its type is %s", engine.ErrInvalid, record.Seq, record.Event.Type)
	}
	rehearsal := e.Rehearse()
	feedback, err := feedbackOn(s, record)
	if err = cmp.Or(err, rehearsal.Resume(s, record.Event.Session, record.Seq)); err != nil {
		return nil, err
	}
	x := &Explanation{Entry: EntryOf(record), Input: record.Event.Input, Trimmed: record.Event.Trimmed, Recorded: &record.Reply}
	for _, said := range feedback {
		x.Feedback = append(x.Feedback, EntryOf(said))
	}
	if x.Reasoning, err = rehearsal.Explain(rehearsal.Recorded(record)); err != nil {
		x.Notes = []string{"The policy can no longer decide this: " + err.Error() + "."}
		return x, nil
	}
	x.Notes = differences(record, &x.Reply)
	return x, x.findOrigins(s, record.Event.Session, record.Seq)
}

// Proposed explains an event as if it came now, after all that s holds of its session. s may be nil.
func Proposed(e *engine.Engine, s *store.Store, event wire.Event) (x *Explanation, err error) {
	rehearsal := e.Rehearse()
	if s == nil || event.Session == "" {
		return tried(rehearsal, event)
	}
	if err = rehearsal.Resume(s, event.Session, 0); err == nil {
		x, err = tried(rehearsal, event)
	}
	if err != nil {
		return nil, err
	}
	return x, x.findOrigins(s, event.Session, 0)
}

// InMemory is [Proposed] for an engine that keeps no log.
func InMemory(e *engine.Engine, event wire.Event) (x *Explanation, err error) {
	err = e.RehearseFrom(&event, func(rehearsal engine.Rehearsal) error {
		x, err = tried(rehearsal, event)
		return err
	})
	return x, err
}

func tried(rehearsal engine.Rehearsal, event wire.Event) (*Explanation, error) {
	if event.Time.IsZero() {
		event.Time = time.Now()
	}
	why, err := rehearsal.Explain(&event)
	if err != nil {
		return nil, err
	}
	masker := engine.MaskerOf(rehearsal.Policy(), &event)
	event.Input, _ = masker.MaskJSON(event.Input)
	event.Prompt, _ = masker.Mask(event.Prompt)
	entry := EntryOf(&engine.Record{Event: event, Reply: why.Reply})
	x := &Explanation{Entry: entry, Input: event.Input, Reasoning: why}
	if len(rehearsal.Policy().Judges.Classifiers) > 0 && why.Reply.Rule == "" && why.Reply.Judges == nil {
		x.Notes = []string{"No judge is called for an explanation, so the real verdict may differ. An answer can be supplied as a feature."}
	}
	return x, nil
}

// FeedbackTypes returns the types of the events that say something of a decision.
func FeedbackTypes() []string { return []string{wire.Answer, wire.Outcome, wire.Allow} }

func feedbackOn(s *store.Store, about *engine.Record) (feedback []*engine.Record, _ error) {
	if about.Event.ID == "" {
		return nil, nil
	}
	later := store.Filter{Session: about.Event.Session, ID: about.Event.ID, After: about.Seq, Types: append(FeedbackTypes(), about.Event.Type)}
	for record, err := range s.Records(later) {
		if err != nil || record.Event.Type == about.Event.Type { // the id now means another decision
			return feedback, err
		}
		feedback = append(feedback, record)
	}
	return feedback, nil
}

func (x *Explanation) findOrigins(s *store.Store, session string, before int64) error {
	x.Origins = map[string]Entry{}
	for _, path := range x.Taint {
		if _, found := x.Origins[path.Call]; found || path.Call == "" {
			continue
		}
		call, err := s.Latest(store.Filter{Session: session, ID: path.Call, Tool: path.Tool, Types: []string{wire.Call}, Before: before})
		if err == nil {
			x.Origins[path.Call] = EntryOf(call)
		} else if !errors.Is(err, store.ErrNoRecord) { // it may have expired, or be a parent's
			return err
		}
	}
	return nil
}

// noticeable is the least change in a belief that is worth a note.
const noticeable = 0.0005

func differences(record *engine.Record, now *wire.Reply) (notes []string) {
	then := &record.Reply
	note := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if then.Policy != now.Policy {
		note("The policy has changed since, from %s to %s. The reasoning shown is the new one's.", then.Policy, now.Policy)
	}
	for _, name := range slices.Sorted(maps.Keys(then.Beliefs)) {
		if mean, held := now.Beliefs[name]; held && then.Options == nil && math.Abs(mean-then.Beliefs[name]) > noticeable {
			note("The belief %s has moved since, from %s to %s.", name, percent(then.Beliefs[name]), percent(mean))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(then.Amounts)) {
		if mean, held := now.Amounts[name]; held && then.Options == nil && amount(mean) != amount(then.Amounts[name]) {
			note("The belief %s has moved since, from %s to %s.", name, amount(then.Amounts[name]), amount(mean))
		}
	}
	for _, option := range now.Options {
		for _, was := range then.Options {
			if was.Model == option.Model && math.Abs(was.P-option.P) > noticeable {
				note("The belief in %s has moved since, from %s to %s.", was.Model, percent(was.P), percent(option.P))
			}
		}
	}
	if record.Event.Trimmed {
		note("The input was masked, cut short or left out when it was stored. Features keep their recorded values, but rules see only what is left.")
	}
	if record.Event.Trimmed && wire.Strictness(now.Action) < wire.Strictness(then.Action) {
		note("What is left does not show why it was stopped, so there is no telling what it would get now.")
	} else if engine.Verdict(then) != engine.Verdict(now) || then.Cause != now.Cause || then.Rule != now.Rule {
		note("Decided now, it gets %s, not %s.", Verdict(now), Verdict(then))
	}
	return notes
}
