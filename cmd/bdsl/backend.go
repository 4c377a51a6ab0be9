package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/daemon/client"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// standIn returns a backend that does as a daemon would, whatever state the policy is in.
func standIn(policyDir, stateDir string) *client.Backend {
	return &client.Backend{PolicyDir: policyDir, StateDir: stateDir, Warn: warn}
}

// backend returns one that, without a daemon, reports a policy's errors and goes no further.
func backend(policyDir, stateDir string) *client.Backend {
	b := standIn(policyDir, stateDir)
	b.Load = func() (*policy.Policy, *load.Stack, error) { return loadLayers(policyDir, stateDir) }
	return b
}

// openFolder compiles a folder as the layer that it is, and prints its errors if it has any.
func openFolder(layers *load.Stack, dir string) (*compiler.Analysis, error) {
	if missing(dir) && dir != dirs.Policy() {
		fmt.Fprintf(os.Stderr, "bdsl: there is no folder %s, so only the shipped policy applies\n", dir)
	}
	analysis, err := layers.Open(dir)
	if found, ok := errors.AsType[lang.Diagnostics](err); ok {
		printDiagnostics(found)
		return nil, exitCode(1)
	}
	return analysis, err
}

// loadLayers returns the policy of a user's folder, and the layers around it.
func loadLayers(dir, state string) (*policy.Policy, *load.Stack, error) {
	layers := load.New(dir, state)
	analysis, err := openFolder(layers, dir)
	if err != nil {
		return nil, nil, err
	}
	return analysis.Policy, layers, nil
}

// loadPolicy is loadLayers for a command that has no use for projects.
func loadPolicy(dir string) (*policy.Policy, error) {
	p, _, err := loadLayers(dir, "")
	return p, err
}

// missing is no fault in the default folder, but one that was named may be misspelt.
func missing(dir string) bool {
	_, err := os.Stat(dir)
	return errors.Is(err, os.ErrNotExist)
}
