package main

import (
	"fmt"
	"os"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/daemon/client"
	"github.com/bdsl-lang/bdsl/internal/safetext"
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

func warn(text string) { fmt.Fprintln(os.Stderr, "bdsl:", safetext.Line(text)) }
