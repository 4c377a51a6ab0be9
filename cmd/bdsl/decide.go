package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/daemon/client"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store/local"
)

const daemonTimeout = 30 * time.Second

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
	replies, err := c.throughDaemon(event)
	if errors.Is(err, client.ErrNoDaemon) {
		replies, err = c.inProcess(event)
	}
	if err != nil {
		return err
	}
	if err := c.print(event, replies); err != nil {
		return err
	}
	for _, reply := range replies {
		if c.ExitCode && (reply.Stop || event.Type == wire.Call && reply.Action != wire.Proceed) {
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

func batchOf(event *wire.Event) ([]any, bool) {
	inputs, isList := event.Input.([]any)
	return inputs, isList && event.Type == wire.Decide
}

func (c *decideCmd) throughDaemon(event *wire.Event) (replies []engine.Ranked, err error) {
	inputs, isBatch := batchOf(event)
	if c.Local {
		return nil, client.ErrNoDaemon
	}
	daemon, err := client.Find(c.State)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), daemonTimeout)
	defer cancel()
	if c.Policy != dirs.Policy() {
		var status struct {
			PolicyDir string `json:"policy_dir"`
		}
		if err := daemon.Do(ctx, http.MethodGet, "/v1/status", nil, &status); err != nil {
			return nil, err
		}
		if asked, _ := filepath.Abs(c.Policy); asked != status.PolicyDir {
			return nil, client.ErrNoDaemon // for that policy
		}
	}
	if isBatch {
		settings := url.Values{"profile": {event.Profile}}
		if dials, _ := json.Marshal(event.Dials); event.Dials != nil {
			settings.Set("dials", string(dials))
		}
		err = daemon.Do(ctx, http.MethodPost, "/v1/decisions/"+url.PathEscape(event.Decision)+"?"+settings.Encode(), inputs, &replies)
		return replies, err
	}
	reply, err := daemon.Send(ctx, event)
	return []engine.Ranked{{Reply: reply}}, err
}

func (c *decideCmd) inProcess(event *wire.Event) ([]engine.Ranked, error) {
	options := local.Options{PolicyDir: c.Policy, StateDir: c.State}
	if !c.Local {
		var err error
		if options.Policy, options.Layers, err = loadLayers(c.Policy, c.State); err != nil {
			return nil, err
		}
	}
	e := openLocal(options)
	defer e.Close()
	if project := e.Layers.ProjectAt(engine.Whereabouts{Root: event.Root, Cwd: event.Cwd}); project != nil {
		if notice, _ := project.Notice(); notice != "" {
			fmt.Fprintln(os.Stderr, "bdsl:", safetext.Line(notice))
		}
	}
	if inputs, isBatch := batchOf(event); isBatch {
		return e.Rank(event, inputs)
	}
	reply, err := e.HandleContext(context.Background(), event)
	return []engine.Ranked{{Reply: reply}}, err
}

// openLocal says what the engine has to do without.
func openLocal(options local.Options) *local.Engine {
	e := local.Open(options)
	if e.Trouble != nil {
		fmt.Fprintln(os.Stderr, "bdsl:", e.Trouble)
	}
	if notice := e.Status.Notice(); notice != "" {
		fmt.Fprintln(os.Stderr, "bdsl:", notice)
	}
	return e
}

func (c *decideCmd) print(event *wire.Event, replies []engine.Ranked) error {
	_, isBatch := batchOf(event)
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
	}
	return nil
}
