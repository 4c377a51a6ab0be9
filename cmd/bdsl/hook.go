package main

import "github.com/bdsl-lang/bdsl/adapters/hook"

// hookCmd serves help and unusual spellings. The command lines that adapters write are answered
// by package hook before main starts.
type hookCmd struct {
	Format string `arg:"" enum:"claude-code,event" help:"What standard input holds: claude-code (a hook's payload) or event."`
	Host   string `help:"The section of hosts.json that applies to an event." placeholder:"NAME"`
	Policy string `env:"BDSL_POLICY" placeholder:"DIR" help:"Policy folder, for hosts.json and for outages; by default an outage is governed by the last daemon's."`
	stateFlag
}

func (hookCmd) Help() string {
	return `Hosts run this once "bdsl install" has set them up. It applies hosts.json and asks the daemon; with no daemon, it decides in-process and starts one.

Example:

    echo '{"type":"call","session":"s","id":"1","tool":"bash","input":{"command":"ls"}}' | bdsl hook event`
}

func (c *hookCmd) Run() error {
	return exitCode(hook.Run(hook.Options{Format: c.Format, Host: c.Host, Policy: c.Policy, State: c.State}))
}
