package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bdsl-lang/bdsl/internal/client"
	"github.com/bdsl-lang/bdsl/internal/engine"
	"github.com/bdsl-lang/bdsl/internal/local"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

var _ = register("decide", "Decide one call, or ask for a named decision.", &decideCmd{})

const daemonTimeout = 30 * time.Second

// callFlags describe a call on the command line.
type callFlags struct {
	Command string            `short:"c" help:"A shell command to decide."`
	Tool    string            `help:"The tool that is called." default:"Bash"`
	Input   string            `help:"The input of the tool or the decision, as JSON." placeholder:"JSON"`
	Cwd     string            `help:"The agent's working directory; by default this one." placeholder:"DIR"`
	Session string            `help:"The session that the call belongs to; by default a new one."`
	Profile string            `help:"The profile to decide by."`
	Dial    map[string]string `help:"Override a dial." placeholder:"NAME=VALUE"`
	Feature map[string]string `help:"Supply a feature's value." placeholder:"NAME=VALUE"`
}

// event returns the call that the flags describe or, if they describe none, the event on standard input.
func (f *callFlags) event() (*wire.Event, error) {
	event := &wire.Event{}
	var err error
	switch {
	case f.Command != "" && f.Input != "":
		return nil, usageError("give a command or --input, not both")
	case f.Command != "":
		event.Tool, event.Input = f.Tool, map[string]any{"command": f.Command}
	case f.Input != "":
		event.Tool, err = f.Tool, f.readInput(&event.Input)
	default:
		err = f.readInput(event)
	}
	if event.Type == "" {
		event.Type = wire.Call
	}
	if event.Session = cmp.Or(f.Session, event.Session); event.Session == "" && event.Type == wire.Call {
		here, _ := os.Getwd()
		home, _ := os.UserHomeDir()
		event.Session, event.ID = "cli-"+rand.Text()[:8], cmp.Or(event.ID, "1")
		event.Cwd, event.Home = cmp.Or(event.Cwd, here), cmp.Or(event.Home, home)
	}
	f.adjust(event)
	return event, err
}

func (f *callFlags) adjust(event *wire.Event) {
	event.Cwd, event.Profile = cmp.Or(f.Cwd, event.Cwd), cmp.Or(f.Profile, event.Profile)
	if len(f.Feature) > 0 {
		event.Features = f.Feature
	}
	for name, text := range f.Dial {
		var value any
		if json.Unmarshal([]byte(text), &value) != nil {
			value = text
		}
		if event.Dials == nil {
			event.Dials = map[string]any{}
		}
		event.Dials[name] = value
	}
}

// readInput decodes --input, or else standard input.
func (f *callFlags) readInput(into any) error {
	name, text := "--input", []byte(f.Input)
	if f.Input == "" {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return usageError("give a command, --input, or JSON on standard input")
		}
		var err error
		name = "standard input"
		if text, err = io.ReadAll(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop))); err != nil {
			return err
		}
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s is not the JSON expected: %w", name, err)
	}
	return nil
}

type decideCmd struct {
	policyFlag
	stateFlag
	callFlags
	What     string `arg:"" optional:"" name:"command-or-name" help:"A shell command in quotes or, if one word, the name of a decision."`
	Local    bool   `help:"Decide in this process, even if a daemon runs."`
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
	if c.Local {
		return nil, client.ErrNoDaemon
	}
	daemon, err := client.Find(c.State)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), daemonTimeout)
	defer cancel()
	if inputs, isBatch := batchOf(event); isBatch {
		settings := url.Values{"profile": {event.Profile}}
		err = daemon.Do(ctx, http.MethodPost, "/v1/decisions/"+url.PathEscape(event.Decision)+"?"+settings.Encode(), inputs, &replies)
		return replies, err
	}
	reply, err := daemon.Send(ctx, event)
	return []engine.Ranked{{Reply: reply}}, err
}

func (c *decideCmd) inProcess(event *wire.Event) ([]engine.Ranked, error) {
	policy, err := loadPolicy(c.Policy)
	if err != nil && !c.Local {
		return nil, err
	}
	e, warnings := local.Open(policy, c.Policy, c.State)
	defer e.Close()
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "bdsl:", warning)
	}
	if inputs, isBatch := batchOf(event); isBatch {
		return e.Rank(event, inputs)
	}
	reply, err := e.Handle(event)
	return []engine.Ranked{{Reply: reply}}, err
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
			line = fmt.Sprintf("%d\t%s", reply.Index, safetext.Line(line))
		} else {
			line = safetext.Line(line)
		}
		fmt.Println(line)
	}
	return nil
}
