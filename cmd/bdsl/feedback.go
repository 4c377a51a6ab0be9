package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/inspect/feedback"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

type feedbackCmd struct {
	policyFlag
	stateFlag
	Mark    string `arg:"" enum:"right,wrong,yes,no,allow" help:"right or wrong of the decision; yes or no to the call itself; or allow."`
	What    string `arg:"" optional:"" name:"number-or-id" help:"A decision's number in bdsl log, or its id; by default the latest stop."`
	Session string `help:"Look only in this session."`
	Route   bool   `help:"Take the latest choice of a model, not the latest stop."`
	Belief  string `help:"The belief to teach; by default the one behind the decision."`
	JSON    bool   `help:"Print the decision and the event that was sent."`
}

func (feedbackCmd) Help() string {
	return `right, wrong, yes and no teach the beliefs; marking a decision again replaces the earlier mark. allow teaches nothing: it lets the same call through once, in its session.

Examples:

    bdsl feedback wrong
    bdsl feedback allow
    bdsl feedback wrong 412 --belief unsafe
    bdsl feedback right --route`
}

func (c *feedbackCmd) Run() error {
	if c.What != "" && c.Route {
		return usageError("a decision's number needs no --route")
	}
	record, event, err := c.find()
	if err != nil {
		return err
	}
	if c.Belief != "" && event.Type != wire.Answer {
		return usageError("--belief is only for marking a call or a named decision")
	}
	event.Belief = c.Belief
	if err := standIn(c.Policy, c.State).Tell(event); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(map[string]any{"decision": record, "sent": event})
	}
	fmt.Println(strings.TrimSpace(explain.EntryOf(record).Line()))
	switch {
	case event.Type == wire.Allow:
		fmt.Println("That call may now run once.")
	case event.Type == wire.Answer && record.Reply.Cause == wire.CauseRule && record.Reply.EU == nil && *event.Approve:
		fmt.Printf("Marked %s, but answers never change a rule without stakes: edit rule %s, or use bdsl feedback allow.\n", c.Mark, safetext.Line(record.Reply.Rule))
	default:
		fmt.Printf("Marked %s.\n", c.Mark)
	}
	return nil
}

func (c *feedbackCmd) find() (*engine.Record, *wire.Event, error) {
	s, err := store.OpenLog(c.State)
	if s == nil {
		return nil, nil, cmp.Or(err, fmt.Errorf("nothing has been decided in %s yet", c.State))
	}
	defer s.Close()
	var record *engine.Record
	wanted := "stopped call"
	if c.What != "" {
		wanted = "decision " + c.What
	}
	if c.Route {
		wanted = "choice of a model"
		record, err = latestChoice(s, c.Session)
	} else {
		record, err = explain.Find(s, c.Session, c.What)
	}
	if errors.Is(err, store.ErrNoRecord) {
		return nil, nil, fmt.Errorf("the log has no %s; see bdsl log", wanted)
	} else if err != nil {
		return nil, nil, err
	}
	event, err := feedback.Event(s, record, c.Mark)
	return record, event, err
}

// latestChoice passes over the routes that stopped, or kept the host's model.
func latestChoice(s *store.Store, session string) (*engine.Record, error) {
	for record, err := range s.Records(store.Filter{Session: session, Types: []string{wire.Route}, NewestFirst: true}) {
		if err != nil || record.Reply.Model != "" {
			return record, err
		}
	}
	return nil, store.ErrNoRecord
}
