package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

const (
	followInterval = 200 * time.Millisecond
	followBacklog  = 10
)

// logFlags pick a part of the log.
type logFlags struct {
	stateFlag
	Since   period `placeholder:"PERIOD" help:"Only the last so long, such as 12h or 7d."`
	Session string `help:"Only this session."`
}

func (f *logFlags) filter() store.Filter {
	filter := store.Filter{Session: f.Session}
	if f.Since > 0 {
		filter.Since = time.Now().Add(-time.Duration(f.Since))
	}
	return filter
}

type logCmd struct {
	logFlags
	Type     []string `enum:"${types}" help:"Only events of these types, such as call,answer."`
	Action   []string `help:"Only these verdicts, such as block."`
	Stops    bool     `help:"Only asks and blocks."`
	Cause    string   `help:"Only this cause: rule, harm, waste, doubt, error or none."`
	Rule     string   `help:"Only what this rule settled, or would have if it were not in shadow."`
	Tool     string   `help:"Only calls of this tool."`
	Last     *uint32  `short:"n" placeholder:"N" help:"Only the last N; by default all, or 10 with --follow."`
	Follow   bool     `short:"f" help:"Keep printing events as they come."`
	JSON     bool     `help:"Print whole records, as JSON Lines."`
	Evidence bool     `help:"Print all evidence instead, as JSON Lines for bdsl import."`
}

func (logCmd) Help() string {
	return `The number that starts a line is the one that bdsl explain, allow, deny and feedback take.

Examples:

    bdsl log --stops --since 1d
    bdsl log --follow --type call
    bdsl log --evidence > evidence.jsonl`
}

func (c *logCmd) Run() error {
	query := c.query()
	if c.Evidence && (c.Follow || c.Last != nil || c.Since > 0 || query.Types != nil || query.Actions != nil || cmp.Or(c.Session, c.Cause, c.Rule, c.Tool) != "") {
		return usageError("--evidence exports everything, and takes no filter")
	}
	s, err := store.OpenLog(c.State)
	for ; c.Follow && s == nil && err == nil; s, err = store.OpenLog(c.State) {
		time.Sleep(followInterval)
	}
	if s == nil {
		return err
	}
	defer s.Close()
	out := bufio.NewWriter(os.Stdout)
	if c.Evidence {
		return cmp.Or(exportEvidence(out, s), out.Flush())
	}
	if c.Follow && c.Last == nil {
		c.Last = new(uint32(followBacklog))
	}
	if c.Last != nil {
		err = query.KeepLast(s, int(*c.Last))
	}
	for ; err == nil; time.Sleep(followInterval) {
		err = query.Advance(s, func(record *engine.Record) error { return c.print(out, record) })
		if err = cmp.Or(err, out.Flush()); !c.Follow {
			break
		}
	}
	return err
}

func (c *logCmd) query() *explain.Query {
	query := &explain.Query{Filter: c.filter()}
	query.Types, query.Actions, query.Cause, query.Rule, query.Tool = c.Type, c.Action, c.Cause, c.Rule, c.Tool
	if c.Stops && c.Action == nil {
		query.Actions = []string{wire.Ask, wire.Block}
	}
	return query
}

func (c *logCmd) print(out io.Writer, record *engine.Record) error {
	if c.JSON {
		return printLine(out, record)
	}
	_, err := fmt.Fprintln(out, explain.EntryOf(record).Line())
	return err
}

func exportEvidence(out io.Writer, s *store.Store) error {
	for evidence, err := range s.Evidence() {
		if err == nil {
			err = printLine(out, evidence)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func printLine(out io.Writer, value any) error {
	text, err := wirejson.Marshal(value)
	if err == nil {
		_, err = out.Write(append(text, '\n'))
	}
	return err
}
