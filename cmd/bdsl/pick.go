package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

// decisionArg says which logged decision a command is about.
type decisionArg struct {
	What    string `arg:"" optional:"" name:"number-or-id" help:"A decision's number in bdsl log, or its id; by default the latest stop in this project."`
	Session string `help:"Look only in this session."`
}

// openLog is for a command that has nothing to do without one.
func openLog(state string) (*store.Store, error) {
	log, err := store.OpenLog(state)
	if log == nil {
		return nil, cmp.Or(err, fmt.Errorf("nothing has been decided in %s yet", state))
	}
	return log, nil
}

// pick returns the decision that was named, or else the stop that the user must mean.
func (a decisionArg) pick(log *store.Store) (record *engine.Record, err error) {
	if a.What == "" && a.Session == "" {
		here, _ := os.Getwd()
		record, err = explain.LatestStop(log, here, time.Now())
	} else {
		record, err = explain.Find(log, a.Session, a.What)
	}
	switch {
	case !errors.Is(err, store.ErrNoRecord):
		return record, err
	case a.What == "":
		return nil, errors.New("the log has no stopped call; see bdsl log")
	}
	return nil, fmt.Errorf("the log has no decision %s; see bdsl log", a.What)
}

// announce says which decision a command is about to act on.
func announce(record *engine.Record) { fmt.Println(strings.TrimSpace(explain.EntryOf(record).Line())) }
