package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/dirs"
)

type scopeFlags struct {
	Project bool `xor:"scope" help:"In this repository's settings, for everyone who works in it."`
	Managed bool `xor:"scope" help:"In the settings that an administrator keeps for the whole machine."`
	JSON    bool `help:"Print the files that were changed, and any warnings, as JSON."`
}

func (f scopeFlags) scope() install.Scope {
	switch {
	case f.Project:
		return install.Project
	case f.Managed:
		return install.Managed
	}
	return install.User
}

func (f scopeFlags) find(name string) (install.Adapter, error) {
	all, err := hosts.Adapters()
	if err != nil {
		return install.Adapter{}, err
	}
	return all[slices.IndexFunc(all, func(h install.Adapter) bool { return h.Name == name })].In(f.scope())
}

type installCmd struct {
	Host *string `arg:"" optional:"" enum:"${governed}" help:"One of ${enum}. Without it, each that is found is offered."`
	All  bool    `help:"Take every host that is found, without asking."`
	scopeFlags
	Shadow  *bool `negatable:"" help:"Decide and record, but enforce nothing."`
	Routing *bool `negatable:"" help:"Let the policy choose each prompt's model."`
	policyFlag
	stateFlag
}

func (installCmd) Help() string {
	return `Keeps the host's other settings, and is safe to repeat. Repeat it after upgrading or moving bdsl.

Examples:

    bdsl install
    bdsl install claude-code --shadow
    bdsl install claude-code --project`
}

func (c *installCmd) Validate() error {
	switch {
	case c.All && c.Host != nil:
		return errors.New("give a host or --all, not both")
	case c.scope() != install.User && (c.Policy != dirs.Policy() || c.State != dirs.State() || c.Shadow != nil || c.Routing != nil):
		return fmt.Errorf("--%s settings are shared, and --policy, --state, --shadow and --routing are each user's own", c.scope())
	}
	return nil
}

func (c *installCmd) Run() error {
	setup, err := adapterSetup(c.Policy, c.State)
	if err != nil {
		return err
	}
	if c.Host != nil {
		host, err := c.find(*c.Host)
		if err != nil {
			return err
		}
		return c.installAndReport(host, setup)
	}
	chosen, err := c.choose()
	for _, host := range chosen {
		err = errors.Join(err, c.installAndReport(host, setup))
	}
	return err
}

// choose returns those of the hosts on this machine that the user wants governed.
func (c *installCmd) choose() (found []install.Adapter, err error) {
	all, err := hosts.Adapters()
	if err != nil {
		return nil, err
	}
	for _, host := range slices.DeleteFunc(all, func(h install.Adapter) bool { return !h.Found() }) {
		if scoped, err := host.In(c.scope()); err != nil {
			fmt.Fprintln(os.Stderr, "skipped:", err)
		} else {
			found = append(found, scoped)
		}
	}
	switch {
	case found == nil:
		return nil, errors.New("found no host to install for; name one of " + strings.Join(hosts.Governed(), ", "))
	case c.All:
		return found, nil
	case !term.IsTerminal(int(os.Stdin.Fd())):
		offers := "there is no terminal to ask at; add --all, or choose:"
		for _, host := range found {
			offers += fmt.Sprint("\n  bdsl install ", host)
		}
		return nil, usageError(offers)
	}
	answers := bufio.NewScanner(os.Stdin)
	return slices.DeleteFunc(found, func(host install.Adapter) bool {
		fmt.Fprintf(os.Stderr, "Install for %s? [Y/n] ", host.Name)
		return !answers.Scan() || !strings.HasPrefix("yes", strings.ToLower(strings.TrimSpace(answers.Text())))
	}), nil
}

func (c *installCmd) installAndReport(host install.Adapter, setup install.Setup) error {
	changed, err := c.install(host, setup)
	if err != nil {
		return c.report(host, changed, nil, err, "")
	}
	return c.report(host, changed, host.Problems(setup), nil, fmt.Sprintf("Installed for %s. Restart it, and check with: bdsl doctor", host))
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
	if err == nil && host.Scope == install.User {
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

func adapterSetup(policy, state string) (install.Setup, error) {
	binary, err1 := os.Executable()
	policy, err2 := filepath.Abs(policy)
	state, err3 := filepath.Abs(state)
	return install.Setup{Binary: binary, Policy: policy, State: state}, errors.Join(err1, err2, err3)
}

// report names the changed files even after a failure, and says done only without one.
func (f scopeFlags) report(host install.Adapter, changed, warnings []string, failure error, done string) error {
	if f.JSON {
		return cmp.Or(failure, printJSON(map[string]any{
			"host": host.Name, "ok": failure == nil, "changed": append([]string{}, changed...), "warnings": append([]string{}, warnings...),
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
