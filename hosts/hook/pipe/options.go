package pipe

import (
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/internal/dirs"
)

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
		if len(rest) == 0 || rest[0] == "" || rest[0][0] == '-' {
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
