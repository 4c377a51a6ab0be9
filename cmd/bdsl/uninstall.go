package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/daemon/client"
	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/install"
)

type uninstallCmd struct {
	Host *string `arg:"" optional:"" enum:"${governed}" help:"One of ${enum}."`
	All  bool    `help:"Take every host that has it."`
	scopeFlags
	stateFlag
}

func (uninstallCmd) Help() string {
	return `Keeps the host's other settings, your policy, and what was learned. With the last host, it stops the daemon that the hosts started.

Examples:

    bdsl uninstall pi
    bdsl uninstall --all`
}

func (c *uninstallCmd) Validate() error {
	if c.All == (c.Host != nil) {
		return errors.New("give either a host or --all")
	}
	return nil
}

func (c *uninstallCmd) Run() error {
	if c.Host != nil {
		host, err := c.find(*c.Host)
		if err != nil {
			return err
		}
		return c.uninstall(host)
	}
	found, err := installations()
	found = slices.DeleteFunc(found, func(host install.Adapter) bool { return host.Scope != c.scope() })
	if err == nil && len(found) == 0 && !c.JSON {
		fmt.Println("bdsl was not installed for any host.")
	}
	for _, host := range found {
		err = errors.Join(err, c.uninstall(host))
	}
	return err
}

func (c *uninstallCmd) uninstall(host install.Adapter) error {
	changed, err := host.Uninstall()
	if len(changed) == 0 {
		return c.report(host, nil, nil, err, fmt.Sprintf("bdsl was not installed for %s.", host))
	}
	done, warnings := fmt.Sprintf("bdsl is no longer installed for %s.", host), []string{}
	if err == nil && !governsAny() {
		if stopped, err := stopDaemon(c.State, false); err == nil {
			done += "\n" + stopped
		} else if !errors.Is(err, client.ErrNoDaemon) {
			warnings = append(warnings, err.Error())
		}
	}
	return c.report(host, changed, warnings, err, done)
}

func governsAny() bool {
	found, err := installations()
	return err != nil || len(found) > 0
}

func installations() (found []install.Adapter, err error) {
	all, err := hosts.Adapters()
	for _, host := range all {
		found = append(found, host.Installations()...)
	}
	return found, err
}
