package main

import (
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/inspect/catalog"
)

type rulesCmd struct {
	policyFlag
	stateFlag
	Name string `arg:"" optional:"" help:"The one to show in full; any public name will do."`
	All  bool   `help:"List the other public names too: values, features, beliefs, profiles and so on."`
	JSON bool   `help:"Print the result as JSON."`
}

func (rulesCmd) Help() string {
	return `What is listed is in force in this folder, with its project's policy.

Examples:

    bdsl rules
    bdsl rules private-keys`
}

func (c *rulesCmd) Run() error {
	layers := load.New(c.Policy, c.State)
	own, err := openFolder(layers, c.Policy)
	project := own
	if dir := projectHere(layers); err == nil && dir != "" {
		project, err = openFolder(layers, dir)
	}
	if err != nil {
		return err
	}
	names := catalog.Of(own, project)
	if c.Name == "" {
		if !c.All {
			names = names.Only(catalog.Rule, catalog.Table, catalog.Dial)
		}
		return show(names, names.List, c.JSON)
	}
	named, err := names.Named(c.Name)
	if err != nil {
		return err
	}
	return show(named, named.Details, c.JSON)
}
