package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

type explainCmd struct {
	policyFlag
	stateFlag
	callFlags
	What     string `arg:"" optional:"" name:"number-or-command" help:"A decision's number in bdsl log, a call's id, a shell command in quotes, or - for an event on standard input; by default the latest stop."`
	Decision string `placeholder:"NAME" help:"Explain this named decision, of --input or standard input."`
	Local    bool   `help:"Use the policy folder, even if a daemon runs. Giving --policy does so too."`
	JSON     bool   `help:"Print the explanation as JSON."`
}

func (explainCmd) Help() string {
	return `Nothing is run, logged or learned. With --session, a command is explained as that session's next call.

Examples:

    bdsl explain
    bdsl explain 412
    bdsl explain 'git push --force' --profile speed-first`
}

func (c *explainCmd) Run() error {
	s, err := store.OpenLog(c.State)
	if err != nil {
		return err
	} else if s != nil {
		defer s.Close()
	}
	var record *engine.Record
	event, err := c.proposal()
	if event == nil && err == nil {
		record, err = c.logged(s)
	}
	if err != nil {
		return err
	}
	b := backend(c.Policy, c.State)
	b.InProcess = c.Local || c.Policy != dirs.Policy()
	x, err := b.Explain(s, record, event)
	if err != nil {
		return err
	}
	return show(x, x.Text, c.JSON)
}

// proposal returns the event that the command line describes, or nil if it means a logged one.
func (c *explainCmd) proposal() (*wire.Event, error) {
	described := c.Command != "" || c.Input != "" || c.Decision != ""
	switch {
	case described && c.What != "" && c.What != "-":
		return nil, usageError("give one thing to explain")
	case c.Decision != "":
		event := &wire.Event{Type: wire.Decide, Decision: c.Decision, Session: c.Session}
		c.adjust(event)
		return event, c.readInput(&event.Input)
	case strings.ContainsAny(c.What, " \t\n"):
		c.Command = c.What
	case !described && c.What != "-":
		return nil, nil
	}
	return c.event()
}

func (c *explainCmd) logged(s *store.Store) (record *engine.Record, err error) {
	if c.Cwd != "" || c.Profile != "" || len(c.Dial)+len(c.Feature) > 0 {
		return nil, usageError("a logged decision keeps its own settings; to try others, use bdsl diff, or give a command")
	}
	if err = store.ErrNoRecord; s != nil {
		record, err = explain.Find(s, c.Session, c.What)
	}
	if errors.Is(err, store.ErrNoRecord) && c.What == "" {
		err = errors.New("the log has no stop to explain; see bdsl log, or give a command")
	} else if errors.Is(err, store.ErrNoRecord) {
		err = fmt.Errorf("the log has no decision %q; see bdsl log (for a one-word command, use --command)", c.What)
	}
	return record, err
}
