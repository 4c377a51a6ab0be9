package main

import (
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/inspect/report"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

type reportCmd struct {
	logFlags
	policyFlag
	JSON bool `help:"Print the report as JSON."`
}

func (reportCmd) Help() string {
	return `Verdicts given in shadow mode are kept apart from those that were enforced. Savings are estimates.

Example:

    bdsl report --since 7d`
}

func (c *reportCmd) Run() error {
	s, err := store.OpenLog(c.State)
	if err != nil {
		return err
	}
	records := func(func(*engine.Record, error) bool) {}
	if s != nil {
		defer s.Close()
		records = s.Outlines(c.filter())
	}
	inForce, _ := load.New(c.Policy, c.State).LoadNow() // a fault in the policy is no reason to refuse a report
	summary, err := report.Read(records, inForce.SavingsCause)
	if err != nil {
		return err
	}
	return show(summary, summary.Text, c.JSON)
}
