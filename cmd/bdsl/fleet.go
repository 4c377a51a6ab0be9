package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/store/fleet"
)

type fleetCmd struct {
	Fleet  string `env:"BDSL_FLEET" required:"" placeholder:"URL" help:"The fleet's PostgreSQL database."`
	JSON   bool   `help:"Print JSON."`
	Action string `arg:"" enum:"list,withdraw,restore" default:"list" help:"list, withdraw or restore."`
	Member string `arg:"" optional:"" help:"A member's id or name."`
}

func (fleetCmd) Help() string {
	return `A withdrawn member's counts are erased from the database and from every other member. It shares nothing until it is restored.

Examples:

    bdsl fleet --fleet postgres://bdsl@db.example.net/bdsl
    bdsl fleet withdraw ci-runner`
}

func (c *fleetCmd) Run() error {
	if (c.Action == "list") != (c.Member == "") {
		return usageError("withdraw and restore take a member, and list takes none")
	}
	database, err := fleet.Open(c.Fleet)
	if err != nil {
		return err
	}
	defer database.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	if c.Action != "list" {
		if err := database.SetWithdrawn(ctx, c.Member, c.Action == "withdraw"); err != nil {
			return err
		}
	}
	members, err := database.Members(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(append([]fleet.Member{}, members...))
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "ID\tNAME\tCHANGED\tSTATE")
	for _, m := range members {
		state := "sharing"
		if m.Withdrawn {
			state = "withdrawn"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", safetext.Line(m.ID), safetext.Line(m.Name), m.Changed.Local().Format(time.DateTime), state)
	}
	return table.Flush()
}
