package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/inspect/feedback"
	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

type forgetCmd struct {
	policyFlag
	stateFlag
	What    string `arg:"" optional:"" name:"number-or-id" help:"A call's number in bdsl log, or its id; by default the latest that your answers bear on."`
	Project bool   `xor:"scope" help:"Drop every answer given in this project, or in that call's."`
	All     bool   `xor:"scope" help:"Drop every answer, in all projects."`
	JSON    bool   `help:"Print what was dropped as JSON."`
}

func (forgetCmd) Help() string {
	return `What went quiet is asked about again, and what you refused is no longer held against a call. The rules that allow and deny wrote stay, and so does what routing has learned. To keep a copy first: bdsl log --evidence.

Examples:

    bdsl forget
    bdsl forget 412
    bdsl forget --project`
}

func (c *forgetCmd) Run() error {
	if c.All && c.What != "" {
		return usageError("--all needs no number")
	}
	forgetting, record, err := c.scope()
	if err != nil {
		return err
	}
	forgotten, err := standIn(c.Policy, c.State).Forget(forgetting)
	if err != nil {
		return err
	} else if c.JSON {
		return printJSON(forgotten)
	}
	if record != nil {
		announce(record)
	}
	if forgotten.Answers == 0 {
		fmt.Println("There was nothing to forget.")
		return nil
	}
	fmt.Printf("Forgot %s.\n", page.Count(forgotten.Answers, "answer"))
	for _, shape := range forgotten.Shapes {
		fmt.Println("  " + safetext.Line(shape))
	}
	return nil
}

func (c *forgetCmd) scope() (f engine.Forgetting, record *engine.Record, err error) {
	s, err := openLog(c.State)
	if err != nil {
		return f, nil, err
	}
	defer s.Close()
	here, err := os.Getwd()
	switch {
	case c.All:
		return engine.Forgetting{All: true}, nil, nil
	case err != nil:
		return f, nil, err
	case c.What != "":
		record, err = explain.Find(s, "", c.What)
	case c.Project:
		return engine.Forgetting{Project: here}, nil, nil
	default:
		record, err = feedback.LatestAnswered(s, here)
	}
	switch {
	case errors.Is(err, store.ErrNoRecord) && c.What == "":
		return f, nil, errors.New("no answer of yours bears on a recent call in this project; give a number from bdsl log, or --project")
	case errors.Is(err, store.ErrNoRecord):
		return f, nil, fmt.Errorf("the log has no decision %s; see bdsl log", safetext.Line(c.What))
	case err != nil:
		return f, nil, err
	case c.Project:
		return engine.Forgetting{Project: record.Project()}, nil, nil
	}
	return engine.Forgetting{Like: record.Seq}, record, nil
}
