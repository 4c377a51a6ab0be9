package main

import (
	"fmt"

	"github.com/bdsl-lang/bdsl/daemon/doctor"
	"github.com/bdsl-lang/bdsl/internal/safetext"
)

type doctorCmd struct {
	policyFlag
	stateFlag
	JSON bool `help:"Print the findings as JSON."`
}

func (doctorCmd) Help() string {
	return "Changes no settings. Exits 1 if anything is wrong.\n\nExample:\n\n  bdsl doctor"
}

func (c *doctorCmd) Run() error {
	setup, err := adapterSetup(c.Policy, c.State)
	if err != nil {
		return err
	}
	report, err := doctor.Examine(setup, version())
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(report)
	} else {
		for _, f := range report.Findings {
			fmt.Printf("%-5s %-12s %s\n", f.Level, f.Subject, safetext.Line(f.Message))
		}
	}
	if !report.OK {
		return exitCode(1)
	}
	return err
}
