package main

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

type decideCmd struct {
	policyFlag
	stateFlag
	callFlags
	What     string `arg:"" optional:"" name:"command-or-name" help:"A shell command in quotes or, if one word, the name of a decision."`
	Local    bool   `help:"Stand in for the daemon, even if one runs: a policy that it would refuse gives way to the last good one."`
	JSON     bool   `help:"Print the reply as JSON."`
	ExitCode bool   `help:"Exit 1 unless the action is the loosest one, such as proceed."`
}

func (decideCmd) Help() string {
	return `Nothing is run: the call is only judged. A JSON array given to a named decision is ranked.

Examples:

  bdsl decide 'git push --force'
  bdsl decide --tool Read --input '{"file_path": "/etc/hosts"}'
  echo '{"tool": "Bash", "input": {"command": "ls"}}' | bdsl decide --json
  bdsl decide review --exit-code < diff.json`
}

func (c *decideCmd) Run() error {
	if strings.ContainsAny(c.What, " \t\n") {
		c.Command, c.What = c.What, ""
	}
	event, err := c.request()
	if err != nil {
		return err
	}
	b := backend(c.Policy, c.State)
	if c.Local {
		b.InProcess, b.Load = true, nil
	}
	replies, err := b.Decide(event)
	if err != nil {
		return err
	}
	if err := c.print(event, replies); err != nil {
		return err
	}
	for _, reply := range replies {
		if c.ExitCode && reply.Stops(event) {
			return exitCode(1)
		}
	}
	return nil
}

func (c *decideCmd) request() (*wire.Event, error) {
	if c.What == "" {
		return c.event()
	}
	event := &wire.Event{Type: wire.Decide, Decision: c.What}
	event.Cwd, _ = os.Getwd() // for the project's own decisions
	c.adjust(event)
	if err := c.readInput(&event.Input); err != nil {
		return nil, fmt.Errorf("decision %s: %w (for a one-word command, use --command)", c.What, err)
	}
	return event, nil
}

func (c *decideCmd) print(event *wire.Event, replies []engine.Ranked) error {
	_, isBatch := event.Batch()
	switch {
	case c.JSON && isBatch:
		return printJSON(replies)
	case !isBatch && (c.JSON || replies[0].Action == ""):
		return printJSON(replies[0].Reply)
	}
	for _, reply := range replies {
		line := reply.Action
		if why := strings.TrimSpace(reply.Cause + " " + reply.Rule); reply.Cause != wire.CauseNone {
			line += " (" + why + ")"
		}
		if reply.Reason != "" {
			line += ": " + reply.Reason
		}
		if isBatch {
			fmt.Printf("%d\t", reply.Index)
		}
		fmt.Println(safetext.Line(line))
		if remedy := relay.Remedy(event, &reply.Reply); remedy != "" && term.IsTerminal(int(os.Stdout.Fd())) {
			fmt.Println(remedy)
		}
		if reply.Notice != "" {
			warn(reply.Notice)
		}
	}
	return nil
}
