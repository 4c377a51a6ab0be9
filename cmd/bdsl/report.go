package main

import (
	"sync"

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
	savingsCause := sync.OnceValue(func() string {
		inForce, _ := load.New(c.Policy, c.State).LoadNow() // a fault in the policy is no reason to refuse a report
		return inForce.SavingsCause
	})
	go savingsCause() // compiling takes about as long as reading a long log
	summary, err := report.Read(records, savingsCause)
	if err != nil {
		return err
	}
	return show(summary, summary.Text, c.JSON)
}
