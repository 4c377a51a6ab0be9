package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/engine"
	"github.com/bdsl-lang/bdsl/lang"
)

// folderArgs are the arguments of the commands that examine a policy folder.
type folderArgs struct {
	policyFlag
	JSON bool   `help:"Print the result as JSON."`
	Dir  string `arg:"" optional:"" help:"The policy folder; by default --policy."`
}

// examine compiles the folder, gives a sound policy to inspect, and reports what either found.
// inspect may add to the JSON result.
func (a *folderArgs) examine(inspect func(p *compiler.Policy, result map[string]any) (lang.Diagnostics, string)) error {
	dir := cmp.Or(a.Dir, a.Policy)
	if missing(dir) && (a.Dir != "" || dir != dirs.Policy()) {
		return fmt.Errorf("there is no folder %s", dir)
	}
	sources, err := compiler.ReadFolder(dir)
	if err != nil {
		return err
	}
	policy, found := compiler.Compile(sources, compiler.Options{})
	var hash, summary string
	result := map[string]any{}
	if policy != nil {
		var more lang.Diagnostics
		more, summary = inspect(policy, result)
		hash, found = policy.Hash, append(found, more...)
	}
	if a.JSON {
		result["ok"], result["policy"], result["diagnostics"] = !found.Failed(), hash, append(lang.Diagnostics{}, found...)
		err = printJSON(result)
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
	return c.examine(func(p *compiler.Policy, _ map[string]any) (lang.Diagnostics, string) {
		if traps := engine.CheckDials(p); traps.Failed() {
			return traps, ""
		}
		// The policy is sound, but the daemon would not take it.
		failures := engine.RunTests(p)
		for _, failure := range failures {
			failure.Warning = true
		}
		return append(engine.CheckRules(p), failures...), fmt.Sprintf("ok: policy %s has %d dials, %d profiles, %d features and %d rules",
			p.Hash, len(p.Dials), len(p.Profiles), len(p.Features), len(p.Rules))
	})
}

type testCmd struct{ folderArgs }

func (testCmd) Help() string { return "Example:\n\n  bdsl test examples/night-shift" }

func (c *testCmd) Run() error {
	return c.examine(func(p *compiler.Policy, result map[string]any) (lang.Diagnostics, string) {
		failures := engine.RunTests(p)
		result["passed"], result["failed"] = len(p.Tests)-len(failures), len(failures)
		return failures, fmt.Sprintf("%d passed, %d failed", result["passed"], result["failed"])
	})
}

// loadPolicy compiles a folder, and prints its errors if it has any.
func loadPolicy(dir string) (*compiler.Policy, error) {
	if missing(dir) && dir != dirs.Policy() {
		fmt.Fprintf(os.Stderr, "bdsl: there is no folder %s, so only the shipped policy applies\n", dir)
	}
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

// missing is no fault in the default folder, but one that was named may be misspelt.
func missing(dir string) bool {
	_, err := os.Stat(dir)
	return errors.Is(err, os.ErrNotExist)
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
