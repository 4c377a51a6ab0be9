package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/adapters"
)

var (
	_ = register("install", "Set up an agent's host to be governed.", &installCmd{})
	_ = register("uninstall", "Remove bdsl from an agent's host.", &uninstallCmd{})
)

type hostArg struct {
	Host string `arg:"" enum:"claude-code,pi,openclaw" help:"One of ${enum}."`
}

func (a hostArg) find() (adapters.Host, error) {
	hosts, err := adapters.Hosts()
	if err != nil {
		return adapters.Host{}, err
	}
	return hosts[slices.IndexFunc(hosts, func(h adapters.Host) bool { return h.Name == a.Host })], nil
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
	for name, value := range map[string]*bool{"shadow": c.Shadow, "routing": c.Routing} {
		if value != nil {
			if err := printChanged(host.Configure(c.Policy, name, *value)); err != nil {
				return err
			}
		}
	}
	if err := printChanged(host.Install(setup)); err != nil {
		return err
	}
	for _, problem := range host.Problems(setup) {
		fmt.Fprintln(os.Stderr, "warning:", problem)
	}
	fmt.Printf("Installed for %s. Restart it, and check with: bdsl doctor\n", host.Name)
	return nil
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
	if err := printChanged(host.Uninstall()); err != nil {
		return err
	}
	fmt.Printf("bdsl is no longer installed for %s.\n", host.Name)
	return nil
}

func adapterSetup(policy, state string) (adapters.Setup, error) {
	binary, err1 := os.Executable()
	policy, err2 := filepath.Abs(policy)
	state, err3 := filepath.Abs(state)
	return adapters.Setup{Binary: binary, Policy: policy, State: state}, errors.Join(err1, err2, err3)
}

func printChanged(paths []string, err error) error {
	for _, path := range paths {
		fmt.Println("changed", path)
	}
	return err
}
