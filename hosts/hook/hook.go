// Package hook is `bdsl hook`, the process that a host runs for each event. It is a pipe: it passes the
// host's bytes to the daemon, starting one if need be, and prints what comes back.
//
// It runs before the rest of the binary is initialised, and so must do without net, os/exec and even
// path/filepath, which Go initialises late.
package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Unanswered is the request that no daemon answered before main started, if there is one.
var Unanswered *Request

// An agent waits for this process twice a call, and initialising the libraries that the other commands
// need takes several times as long as the hook does. Go initialises a package as soon as its imports are
// ready, in order of import path, so this runs before those libraries as long as it imports only the
// basics. Nothing but speed depends on that order; `make bench-hook` measures it.
func init() { //nolint:gochecknoinits // see above
	if options, ok := parse(os.Args[1:]); ok {
		if Unanswered = Pipe(options); Unanswered == nil {
			os.Exit(0)
		}
	}
}

// Options are the command line of `bdsl hook`.
type Options struct {
	Format string // one of [Hosts], or "event"
	Event  string // what happened, for a host whose payloads do not say
	Host   string // whose section of the settings applies to an "event"
	Policy string // empty without the flag
	State  string
	Waited time.Duration // by the adapter, on its own connection to the daemon
}

// Hosts repeats hosts.Hooked, whose package is initialised too late to ask. A test keeps the two equal.
func Hosts() []string { return []string{"claude-code", "codex", "gemini", "cursor", "copilot"} }

// NamesEvent is the host whose payloads do not say what happened, so that its command line has to.
const NamesEvent = "copilot"

// parse knows only the command lines that adapters write. It leaves help and mistakes to main.
func parse(args []string) (options Options, ok bool) {
	if len(args) < 2 || args[0] != "hook" || args[1] != "event" && !slices.Contains(Hosts(), args[1]) {
		return options, false
	}
	options = Options{Format: args[1], State: dirs.State()}
	waited := "0"
	flags := map[string]*string{"--host": &options.Host, "--policy": &options.Policy, "--state": &options.State, "--waited": &waited}
	rest := args[2:]
	if options.Format == NamesEvent {
		if len(rest) == 0 || strings.HasPrefix(rest[0], "-") {
			return options, false
		}
		options.Event, rest = rest[0], rest[1:]
	}
	for ; len(rest) > 0; rest = rest[2:] {
		if len(rest) == 1 || flags[rest[0]] == nil {
			return options, false
		}
		*flags[rest[0]] = rest[1]
		delete(flags, rest[0])
	}
	var err error
	options.Waited, err = time.ParseDuration(waited)
	return options, err == nil
}

// A Request is one run of the hook.
type Request struct {
	wire.Hook
	State    string
	Input    []byte
	Settings settings.Settings
	Deadline time.Time // for an answer of any kind
	Outage   error     // why no daemon answered

	// BadSettings is why Settings are only the defaults.
	BadSettings error

	flagged bool // Config comes from the command line, and not from the environment
}

// NewRequest returns one that has no input yet.
func NewRequest(options Options) *Request {
	r := &Request{
		Hook:  wire.Hook{Client: wire.ThisClient(), Format: options.Format, Event: options.Event, Config: reach.Absolute(cmp.Or(options.Policy, dirs.Policy()))},
		State: reach.Absolute(options.State), flagged: options.Policy != "",
	}
	if r.flagged || os.Getenv("BDSL_POLICY") != "" {
		r.Policy = r.Config
	}
	if r.Host = options.Host; r.Format != "event" {
		r.Host = r.Format
	}
	r.Home, _ = os.UserHomeDir()
	r.Dir, _ = os.Getwd()
	r.Command, r.Parent = fmt.Sprint(os.Args), fmt.Sprint(os.Getppid())
	r.Project, r.Copilot, r.Managed = os.Getenv("CLAUDE_PROJECT_DIR"), os.Getenv("COPILOT_HOME"), os.Getenv("BDSL_MANAGED")
	r.Settings, r.BadSettings = settings.Read(r.Config, r.Host)
	r.Settings.Manage(r.State)
	if r.Settings.StartDaemon && r.BadSettings == nil {
		r.Program, _ = os.Executable()
	}
	return r
}

// Pipe has the daemon answer standard input. If none does, it prints nothing and returns the request.
func Pipe(options Options) *Request {
	input, _ := io.ReadAll(os.Stdin) // what is cut short does not decode, and is answered as such
	output, unanswered := Send(options, input)
	if unanswered == nil {
		_, _ = os.Stdout.Write(output) // the host has gone
	}
	return unanswered
}

// Send returns the daemon's answer to a host's bytes or, if there is none, the request.
func Send(options Options, input []byte) (output []byte, unanswered *Request) {
	r := NewRequest(options)
	r.Input = input
	patience := max(r.Settings.Timeout()-max(options.Waited, 0), 0)
	r.Deadline = time.Now().Add(patience + r.Settings.LocalTimeout())
	if patience == 0 {
		r.Outage = errStalled
	} else if output, r.Outage = r.ask(); r.Outage == nil {
		return output, nil
	}
	return nil, r
}

// ask leaves half of the local timeout for deciding in-process.
func (r *Request) ask() ([]byte, error) {
	limit := r.Deadline.Add(-r.Settings.LocalTimeout() / 2)
	output, err := r.post(limit)
	if errors.Is(err, errOlder) && r.Program != "" {
		var failed error
		if r.mayStart() {
			failed = r.replace(limit)
		}
		r.Program = "" // whichever daemon there is now is to answer
		if output, err = r.post(limit); errors.Is(err, errOlder) {
			err = cmp.Or(failed, err)
		}
	}
	if !errors.Is(err, reach.ErrNoDaemon) {
		return output, err
	}
	required := settings.RequiresDaemon(r.State, r.Host)
	// Settings that do not load may have told a daemon what not to store.
	if !required && (!r.Settings.StartDaemon || r.BadSettings != nil) {
		return output, err
	}
	if !r.mayStart() {
		if required { // one on the user's own folder takes in what is decided here
			own := cmp.Or(settings.LastServed(r.State).Policy, dirs.UsualPolicy())
			_ = NewRequest(Options{Format: r.Format, Host: r.Host, Policy: own, State: r.State}).awaitDaemon(limit) // doctor tells of a failure
		}
		return nil, ErrUnvouched
	}
	if err := r.awaitDaemon(limit); err != nil {
		return nil, fmt.Errorf("no daemon would start: %w", err)
	}
	// A daemon that died may have recorded the event, and a repeat counts once.
	return r.post(limit)
}

// PolicyDir returns the folder that governs: the one asked for, or else the last daemon's.
func (r *Request) PolicyDir() string {
	return cmp.Or(r.Policy, settings.LastServed(r.State).Policy, r.Config)
}
