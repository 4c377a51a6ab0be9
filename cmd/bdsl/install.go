package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/dirs"
)

type hostArg struct {
	Host string `arg:"" enum:"${governed}" help:"One of ${enum}."`
	JSON bool   `help:"Print the files that were changed, and any warnings, as JSON."`
}

func (a hostArg) find() (install.Adapter, error) {
	all, err := hosts.Adapters()
	if err != nil {
		return install.Adapter{}, err
	}
	return all[slices.IndexFunc(all, func(h install.Adapter) bool { return h.Name == a.Host })], nil
}

type installCmd struct {
	hostArg
	Shadow  *bool `negatable:"" help:"Decide and record, but enforce nothing."`
	Routing *bool `negatable:"" help:"Let the policy choose each prompt's model."`
	policyFlag
	stateFlag
}

func (installCmd) Help() string {
	return `Keeps the host's other settings, and is safe to repeat. Repeat it after upgrading or moving bdsl.

Example:

    bdsl install claude-code --shadow`
}

func (c *installCmd) Run() error {
	host, err := c.find()
	if err != nil {
		return err
	}
	setup, err := adapterSetup(c.Policy, c.State)
	if err != nil {
		return err
	}
	changed, err := c.install(host, setup)
	if err != nil {
		return c.report(changed, nil, err, "")
	}
	return c.report(changed, host.Problems(setup), nil, "Installed for "+host.Name+". Restart it, and check with: bdsl doctor")
}

func (c *installCmd) install(host install.Adapter, setup install.Setup) (changed []string, err error) {
	for name, value := range map[string]*bool{"shadow": c.Shadow, "routing": c.Routing} {
		if value != nil {
			paths, err := host.Configure(c.Policy, name, *value)
			if changed = append(changed, paths...); err != nil {
				return changed, err
			}
		}
	}
	paths, err := host.Install(setup)
	if err == nil {
		err = noteManaged(setup.State)
	}
	return append(slices.Compact(changed), paths...), err
}

// noteManaged passes BDSL_MANAGED on to the daemons that hooks start, which take it from no environment.
func noteManaged(state string) (err error) {
	if dirs.Managed() == dirs.SystemManaged() {
		return nil
	}
	served := settings.LastServed(state)
	if served.Managed, err = filepath.Abs(dirs.Managed()); err != nil {
		return err
	}
	if err := os.MkdirAll(state, 0o700); err != nil {
		return err
	}
	return writeServed(state, served)
}

type uninstallCmd struct{ hostArg }

func (uninstallCmd) Help() string {
	return `Keeps the host's other settings, your policy, and what was learned.

Example:

    bdsl uninstall pi`
}

func (c *uninstallCmd) Run() error {
	host, err := c.find()
	if err != nil {
		return err
	}
	changed, err := host.Uninstall()
	if len(changed) == 0 {
		return c.report(nil, nil, err, "bdsl was not installed for "+host.Name+".")
	}
	return c.report(changed, nil, err, "bdsl is no longer installed for "+host.Name+".")
}

func adapterSetup(policy, state string) (install.Setup, error) {
	binary, err1 := os.Executable()
	policy, err2 := filepath.Abs(policy)
	state, err3 := filepath.Abs(state)
	return install.Setup{Binary: binary, Policy: policy, State: state}, errors.Join(err1, err2, err3)
}

// report names the changed files even after a failure, and says done only without one.
func (a hostArg) report(changed, warnings []string, failure error, done string) error {
	if a.JSON {
		return cmp.Or(failure, printJSON(map[string]any{
			"host": a.Host, "ok": failure == nil, "changed": append([]string{}, changed...), "warnings": append([]string{}, warnings...),
		}))
	}
	for _, path := range changed {
		fmt.Println("changed", path)
	}
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	if failure == nil {
		fmt.Println(done)
	}
	return failure
}
