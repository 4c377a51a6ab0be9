package main

import (
	"fmt"
	"time"

	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/hook"
	"github.com/bdsl-lang/bdsl/hosts/hook/pipe"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

// hookCmd serves help, unusual spellings and outages. With a daemon, the command lines that adapters
// write are answered by packages pipe and hook before main starts.
type hookCmd struct {
	Format string        `arg:"" enum:"${hooked},event" help:"What standard input holds: ${hooked} (a hook's payload) or event."`
	Event  string        `arg:"" optional:"" help:"For copilot, the event's name."`
	Host   string        `help:"The section of hosts.json that applies to an event." placeholder:"NAME"`
	Policy string        `placeholder:"DIR" help:"Policy folder to go by (BDSL_POLICY); by default, the one that the daemon serves or last served."`
	Waited time.Duration `placeholder:"TIME" help:"How long the caller has already waited for the daemon, which counts against timeout_ms."`
	stateFlag
}

func (hookCmd) Help() string {
	return `Hosts run this once "bdsl install" has set them up. It passes the event to the daemon, which it starts if need be; failing that, it decides in-process.

Example:

    echo '{"type":"call","session":"s","id":"1","tool":"bash","input":{"command":"ls"}}' | bdsl hook event`
}

func (c *hookCmd) Run() error {
	if (c.Event != "") != (c.Format == pipe.NamesEvent) {
		return usageError("an event's name follows " + pipe.NamesEvent + ", and no other host (see bdsl hook --help)")
	}
	request := hook.Unanswered
	if request == nil {
		options := pipe.Options{Format: c.Format, Event: c.Event, Host: c.Host, Policy: c.Policy, State: c.State, Waited: c.Waited}
		request = hook.Print(pipe.NewRequest(options, pipe.ReadInput()))
	}
	if request == nil {
		return nil
	}
	output, err := hosts.StandIn(request)
	if err != nil {
		return err
	}
	text, err := wirejson.Marshal(output)
	fmt.Printf("%s\n", text)
	return err
}
