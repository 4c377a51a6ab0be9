package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/engine"
	"github.com/bdsl-lang/bdsl/lang"
)

var (
	_ = register("check", "Compile a policy and report every problem.", &checkCmd{})
	_ = register("test", "Run a policy's own tests.", &testCmd{})
)

// folderArgs are the arguments of the commands that examine a policy folder.
type folderArgs struct {
	policyFlag
	JSON bool   `help:"Print the result as JSON."`
	Dir  string `arg:"" optional:"" help:"The policy folder; by default --policy."`
}

// examine compiles the folder, gives a sound policy to inspect, and reports what either found.
func (a *folderArgs) examine(inspect func(*compiler.Policy) (lang.Diagnostics, string)) error {
	if a.Dir != "" {
		if _, err := os.Stat(a.Dir); err != nil {
			return err
		}
	}
	sources, err := compiler.ReadFolder(cmp.Or(a.Dir, a.Policy))
	if err != nil {
		return err
	}
	policy, found := compiler.Compile(sources, compiler.Options{})
	var hash, summary string
	if policy != nil {
		var more lang.Diagnostics
		more, summary = inspect(policy)
		hash, found = policy.Hash, append(found, more...)
	}
	if a.JSON {
		err = printJSON(map[string]any{"ok": !found.Failed(), "policy": hash, "diagnostics": append(lang.Diagnostics{}, found...)})
	} else if printDiagnostics(found); summary != "" {
		fmt.Println(summary)
	}
	if found.Failed() {
		return exitCode(1)
	}
	return err
}

type checkCmd struct{ folderArgs }

func (checkCmd) Help() string { return "Example:\n\n  bdsl check ~/.config/bdsl" }

func (c *checkCmd) Run() error {
	return c.examine(func(p *compiler.Policy) (lang.Diagnostics, string) {
		if traps := engine.CheckDials(p); traps.Failed() {
			return traps, ""
		}
		return nil, fmt.Sprintf("ok: policy %s has %d dials, %d profiles, %d features and %d rules",
			p.Hash, len(p.Dials), len(p.Profiles), len(p.Features), len(p.Rules))
	})
}

type testCmd struct{ folderArgs }

func (testCmd) Help() string { return "Example:\n\n  bdsl test examples/night-shift" }

func (c *testCmd) Run() error {
	return c.examine(func(p *compiler.Policy) (lang.Diagnostics, string) {
		failures := engine.RunTests(p)
		return failures, fmt.Sprintf("%d passed, %d failed", len(p.Tests)-len(failures), len(failures))
	})
}

// loadPolicy compiles a folder, and prints its errors if it has any.
func loadPolicy(dir string) (*compiler.Policy, error) {
	sources, err := compiler.ReadFolder(dir)
	if err != nil {
		return nil, err
	}
	policy, found := compiler.Compile(sources, compiler.Options{})
	if policy == nil {
		printDiagnostics(found)
		return nil, exitCode(1)
	}
	return policy, nil
}

func printDiagnostics(found lang.Diagnostics) {
	if len(found) > 0 {
		fmt.Fprintln(os.Stderr, found.String())
	}
}

func printJSON(v any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
