package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

type trustCmd struct {
	policyFlag
	stateFlag
	Dir    string `arg:"" optional:"" default:"." help:"A folder in the project; by default this one."`
	Revoke bool   `help:"End the trust."`
}

func (trustCmd) Help() string {
	return `A project's .bdsl folder can only add asks and blocks until it is trusted. Trusted, it can switch rules off and send calls to a classifier, so read it first. Any later edit ends the trust.

Examples:

    bdsl trust
    bdsl trust --revoke ~/src/app`
}

func (c *trustCmd) Run() error {
	start, err := filepath.Abs(c.Dir)
	if err != nil {
		return err
	} else if missing(start) {
		return fmt.Errorf("there is no folder %s", c.Dir)
	}
	layers, trusted := load.New(c.Policy, c.State), load.Trusted{StateDir: c.State}
	if layers.LayerOf(start) == policy.Project {
		start = filepath.Dir(start)
	}
	dir := layers.FolderAt(start)
	if dir == "" {
		return errors.New("this project has no " + load.ProjectFolder + " folder at its root")
	}
	if c.Revoke {
		if err = trusted.Remove(dir); err == nil {
			fmt.Printf("%s is not trusted, and only adds asks and blocks.\n", safetext.Line(dir))
		}
		return err
	}
	sources, err := layers.Sources(dir, policy.Project)
	if err != nil {
		return err
	}
	sources.Untrusted = false
	analysis := layers.Examine(sources)
	found := analysis.Diagnostics
	if !found.Failed() {
		found = append(found, engine.RunTests(analysis.Policy)...)
	}
	if printDiagnostics(found); found.Failed() {
		return errors.New("the folder does not load, so it was not trusted")
	}
	if err = trusted.Add(dir, sources.Files); err == nil {
		fmt.Printf("Trusted %s (%s) until it is next edited.\n", safetext.Line(dir), page.Count(len(sources.Files), "file"))
	}
	return err
}
