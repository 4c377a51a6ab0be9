// Package hook is `bdsl hook`, the process that a host runs for each event.
//
// Claude Code runs it with its own payloads. The JavaScript adapters run it with events that they have translated.
package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/bdsl-lang/bdsl/adapters/relay"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// An agent waits for this process twice a call, and initialising the libraries that the other commands
// need takes several times as long as the hook does. Go initialises a package as soon as its imports are
// ready, in order of import path, so this runs before those libraries as long as it imports only the
// basics. Nothing but speed depends on that order; `make bench-hook` measures it.
func init() { //nolint:gochecknoinits // see above
	if options, ok := parse(os.Args[1:]); ok {
		os.Exit(Run(options))
	}
}

// Options are the command line of `bdsl hook`.
type Options struct {
	Format string // "claude-code" or "event"
	Host   string // whose section of the settings applies to an "event"
	Policy string // may be empty
	State  string
}

// parse knows only the command lines that adapters write. It leaves help and mistakes to main.
func parse(args []string) (options Options, ok bool) {
	if len(args) < 2 || len(args)%2 != 0 || args[0] != "hook" || args[1] != "claude-code" && args[1] != "event" {
		return options, false
	}
	options = Options{Format: args[1], Policy: os.Getenv("BDSL_POLICY"), State: dirs.State()}
	flags := map[string]*string{"--host": &options.Host, "--policy": &options.Policy, "--state": &options.State}
	for rest := args[2:]; len(rest) > 0; rest = rest[2:] {
		if flags[rest[0]] == nil {
			return options, false
		}
		*flags[rest[0]] = rest[1]
	}
	return options, true
}

// Run answers the payload on standard input and returns the exit status.
// That is never 2, which Claude Code takes for a block and Go uses for a panic.
func Run(options Options) (status int) {
	defer func() {
		if crash := recover(); crash != nil {
			fmt.Fprintln(os.Stderr, "bdsl: the hook crashed:", crash)
			status = 1
		}
	}()
	if err := run(options); err != nil {
		fmt.Fprintln(os.Stderr, "bdsl:", err)
		return 1
	}
	return 0
}

func run(options Options) error {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	answer := answerEvent
	if options.Format == "claude-code" {
		answer, options.Host = answerClaudeCode, "claude-code"
	}
	output, err := answer(relay.New(options.Policy, options.State, options.Host, os.Stderr), bytes.TrimPrefix(input, []byte("\ufeff")))
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	return json.NewEncoder(os.Stdout).Encode(output)
}

func answerEvent(r *relay.Relay, input []byte) (any, error) {
	// Inputs and outputs pass through unread: how deep or large they may be is for the engine to say.
	var event struct {
		wire.Event
		Input  json.RawMessage `json:"input"`
		Output json.RawMessage `json:"output"`
	}
	var reply relay.Reply
	if err := json.Unmarshal(input, &event); err != nil {
		reply = r.Unreadable(err)
	} else {
		event.Event.Input, event.Event.Output = orNil(event.Input), orNil(event.Output)
		reply = r.Send(&event.Event)
	}
	return struct {
		relay.Reply
		Warning string `json:"warning,omitempty"`
	}{reply, r.Warning}, nil
}

func orNil(raw json.RawMessage) any {
	if raw == nil {
		return nil
	}
	return raw
}
