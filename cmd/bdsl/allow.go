package main

import (
	"fmt"
	"strings"

	"github.com/bdsl-lang/bdsl/inspect/ruling"
	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

type rulingFlags struct {
	policyFlag
	stateFlag
	decisionArg
	Everywhere bool `help:"In every project, and not only in the call's."`
	JSON       bool `help:"Print the rule, its file and what else it changes, as JSON."`
}

type allowCmd struct {
	rulingFlags
	Force bool `help:"Lift even a rule against a catastrophe, or one that protects bdsl."`
}

func (allowCmd) Help() string {
	return `Writes a rule and its test in your policy folder. The rule covers the same command, with the same target, and nothing that is chained to it. It cannot lift a managed rule. To let a call through just once, use bdsl feedback allow. That is all that this does for a stop that comes from the session's past, such as a ban, a budget or a loop.

Examples:

    bdsl allow
    bdsl allow 412 --everywhere`
}

func (c *allowCmd) Run() error { return c.rule(ruling.Request{Verb: ruling.Allow, Force: c.Force}) }

type denyCmd struct{ rulingFlags }

func (denyCmd) Help() string {
	return `Writes a rule and its test in your policy folder. The call need not have been stopped.

Example:

    bdsl deny 412`
}

func (c *denyCmd) Run() error { return c.rule(ruling.Request{Verb: ruling.Deny}) }

func (f *rulingFlags) rule(request ruling.Request) error {
	log, err := openLog(f.State)
	if err != nil {
		return err
	}
	defer log.Close()
	record, err := f.pick(log)
	if err != nil {
		return err
	}
	if !f.JSON {
		announce(record)
	}
	request.Everywhere = f.Everywhere
	backend := standIn(f.Policy, f.State)
	made, err := backend.Rule(log, record, request)
	if call := record.Event; err == nil && call.CannotAsk && record.Reply.Action == wire.Ask {
		// The host could not put the question, and this is its answer.
		err = backend.Tell(&wire.Event{Type: wire.Answer, Session: call.Session, ID: call.ID, Approve: new(request.Verb == ruling.Allow)})
	}
	if err != nil {
		return err
	} else if f.JSON {
		return printJSON(made)
	}
	printRuling(made)
	return nil
}

func printRuling(made *ruling.Ruling) {
	if made.Rule == "" {
		fmt.Println("That call may now run once. It was stopped for what has happened in its session, so no rule was written.")
		return
	}
	done := "Wrote"
	if made.Already {
		done = "Nothing to add; that is already in"
	}
	fmt.Printf("\n%s %s:\n\n", done, safetext.Line(made.File))
	for line := range strings.Lines(made.Text) {
		fmt.Println(strings.TrimRight("    "+safetext.Line(strings.TrimRight(line, "\r\n")), " "))
	}
	fmt.Println()
	for _, file := range made.Removed {
		fmt.Printf("Removed %s, which said the opposite.\n", safetext.Line(file))
	}
	if made.Once {
		fmt.Println("What has happened in its session stops it too. The rule leaves that in force, and the call may now run once.")
	}
	for _, note := range made.Notes {
		fmt.Println(safetext.Line(note))
	}
	switch changes := made.Changes; {
	case changes == nil:
	case len(changes.Groups) == 0:
		fmt.Printf("Nothing else in the log would have changed (%s checked).\n", page.Count(changes.Calls, "call"))
	default:
		fmt.Print("Elsewhere in the log, ", changes.Text())
	}
}
