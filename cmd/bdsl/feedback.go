package main

import (
	"errors"
	"fmt"
	"os"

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
	Mark string `arg:"" enum:"right,wrong,yes,no,observed,allow" help:"right or wrong of the decision; yes or no to the call itself; observed, with --outcome or --amount; or allow."`
	decisionArg
	Route   bool     `help:"Take the latest choice of a model, not the latest stop."`
	Belief  string   `help:"The belief to teach; by default the one behind the decision."`
	Outcome string   `help:"With observed: how it turned out, for a belief over outcomes." placeholder:"NAME"`
	Amount  *float64 `help:"With observed: how much, for a belief over an amount." placeholder:"X"`
	JSON    bool     `help:"Print the decision and the event that was sent."`
}

func (feedbackCmd) Help() string {
	return `right, wrong, yes, no and observed teach the beliefs; marking a decision again replaces the earlier mark. allow lets the same call through once, in its session; it teaches nothing, unless the host could not ask you.

Examples:

    bdsl feedback wrong
    bdsl feedback allow
    bdsl feedback wrong 412 --belief unsafe
    bdsl feedback observed 412 --amount 45
    bdsl feedback right --route`
}

func (c *feedbackCmd) Run() error {
	if c.What != "" && c.Route {
		return usageError("a decision's number needs no --route")
	}
	if (c.Mark == feedback.Observed) != (c.Outcome != "" || c.Amount != nil) {
		return usageError("observed goes with --outcome or --amount")
	}
	record, event, err := c.find()
	if err != nil {
		return err
	}
	if c.Belief != "" && event.Type != wire.Answer {
		return usageError("--belief is only for marking a call or a named decision")
	}
	event.Belief, event.Outcome, event.Amount = c.Belief, c.Outcome, c.Amount
	if err := standIn(c.Policy, c.State).Tell(event); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(map[string]any{"decision": record, "sent": event})
	}
	switch {
	case event.Type == wire.Allow:
		fmt.Println("That call may now run once.")
	case event.Approve != nil && record.Reply.Cause == wire.CauseRule && record.Reply.EU == nil && *event.Approve:
		command := "allow"
		if record.Reply.Lift == wire.LiftOnce {
			command = "feedback allow"
		}
		fmt.Printf("Marked %s, but answers never change a rule without stakes: edit rule %s, or run bdsl %s %d.\n", c.Mark, safetext.Line(record.Reply.Rule), command, record.Seq)
	default:
		fmt.Printf("Marked %s.\n", c.Mark)
	}
	return nil
}

func (c *feedbackCmd) find() (*engine.Record, *wire.Event, error) {
	log, err := openLog(c.State)
	if err != nil {
		return nil, nil, err
	}
	defer log.Close()
	pick := c.pick
	if c.Route {
		pick = c.latestChoice
	}
	record, err := pick(log)
	if err != nil {
		return nil, nil, err
	}
	if !c.JSON {
		announce(record)
	}
	event, err := feedback.Event(log, record, c.Mark)
	return record, event, err
}

// latestChoice passes over the routes that stopped, or kept the host's model.
func (c *feedbackCmd) latestChoice(log *store.Store) (*engine.Record, error) {
	here, _ := os.Getwd()
	for record, err := range log.Records(store.Filter{Session: c.Session, Types: []string{wire.Route}, NewestFirst: true}) {
		if err != nil || record.Reply.Model != "" && (c.Session != "" || explain.InProject(record, here)) {
			return record, err
		}
	}
	return nil, errors.New("the log has no choice of a model in this project; see bdsl log")
}
