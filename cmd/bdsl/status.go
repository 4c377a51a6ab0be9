package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/bdsl-lang/bdsl/daemon/client"
	"github.com/bdsl-lang/bdsl/hosts/hook"
	"github.com/bdsl-lang/bdsl/hosts/hook/pipe"
	"github.com/bdsl-lang/bdsl/internal/safetext"
)

// controlTimeout is longer than a drain and a start.
const controlTimeout = 30 * time.Second

type statusCmd struct {
	stateFlag
	JSON bool `help:"Print the daemon's own status, as JSON."`
}

func (statusCmd) Help() string {
	return "Exits 1 if no daemon is running. bdsl doctor looks further.\n\nExample:\n\n    bdsl status"
}

// Run never prints the token, since the agent may run this too.
func (c *statusCmd) Run() error {
	status, err := client.StatusOf(c.State)
	switch {
	case errors.Is(err, client.ErrNoDaemon) && c.JSON:
		return errors.Join(printJSON(map[string]bool{"running": false}), exitCode(1))
	case errors.Is(err, client.ErrNoDaemon):
		fmt.Println("The daemon is not running. A host's next call starts it, and so does bdsl restart.")
		return exitCode(1)
	case err != nil:
		return err
	case c.JSON:
		status.All["running"] = true
		return printJSON(status.All)
	}
	row := func(name, format string, args ...any) {
		fmt.Printf("%-9s %s\n", name, safetext.Line(fmt.Sprintf(format, args...)))
	}
	row("daemon", "running at %s, pid %d, since %s", status.URL, status.PID, status.Started.Local().Format(time.DateTime))
	row("dashboard", "%s", linkWithoutToken(status.URL, status.StateDir))
	row("version", "%s", status.Version)
	row("policy", "%s, from %s", status.Policy, status.PolicyDir)
	row("state", "%s", status.StateDir)
	if status.Audit != nil {
		row("audit", "%s", status.Audit)
		for _, trouble := range status.Audit.Troubles() {
			row("audit", "%s", trouble)
		}
	}
	if status.Outdated() {
		row("problem", "%v", client.ErrOutdated)
	}
	if status.Error != "" {
		row("problem", "the policy folder does not load: %s", status.Error)
	}
	if status.Store.Error != "" {
		row("problem", "nothing is being stored: %s", status.Store.Error)
	}
	return nil
}

type stopCmd struct{ stateFlag }

func (stopCmd) Help() string {
	return "The daemon first finishes the events in hand. A host's next call starts another; to end the governing, use bdsl uninstall.\n\nExample:\n\n    bdsl stop"
}

func (c *stopCmd) Run() error {
	done, err := stopDaemon(c.State, true)
	if errors.Is(err, client.ErrNoDaemon) {
		done, err = "The daemon is not running.", nil
	}
	if err == nil {
		fmt.Println(done)
	}
	return err
}

// stopDaemon says what it did. Unless told to stop anybody's, it spares one that no hook started, which may have other clients.
func stopDaemon(state string, anybodys bool) (done string, err error) {
	control, limit := hook.NewRequest(pipe.Options{State: state}), time.Now().Add(controlTimeout)
	running, err := control.Daemon(limit)
	switch {
	case err != nil:
	case !running.OnDemand && !anybodys:
		return fmt.Sprintf("The daemon (pid %d) was started by hand or by a service, and still runs; bdsl stop stops it.", running.PID), nil
	default:
		err = control.Stop(running, limit)
	}
	if err != nil {
		return "", fmt.Errorf("cannot stop the daemon: %w", err)
	}
	return fmt.Sprintf("Stopped the daemon (pid %d).", running.PID), nil
}

type restartCmd struct {
	Policy string `placeholder:"DIR" help:"Policy folder for a daemon that runs in the background (BDSL_POLICY); by default, the one last served."`
	stateFlag
}

func (restartCmd) Help() string {
	return "Starts a daemon in the background if there is none. One that runs in a terminal or under a service manager stays there, with its flags. No event is lost.\n\nExample:\n\n    bdsl restart"
}

func (c *restartCmd) Run() error {
	control := hook.NewRequest(pipe.Options{Policy: c.Policy, State: c.State})
	if control.BadSettings != nil { // they may say what is not to be stored
		return control.BadSettings
	}
	if err := control.Restart(time.Now().Add(controlTimeout)); err != nil {
		return fmt.Errorf("cannot restart the daemon: %w", err)
	}
	return (&statusCmd{stateFlag: c.stateFlag}).Run()
}
