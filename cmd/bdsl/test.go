package main

import (
	"fmt"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/pack"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

type testCmd struct{ folderArgs }

func (testCmd) Help() string { return "Example:\n\n  bdsl test examples/night-shift" }

func (c *testCmd) Run() error {
	var passed, failed int
	return c.examine(func(sources compiler.Sources, p *policy.Policy, result map[string]any) (found lang.Diagnostics, summary string) {
		count := func(tests int, failures lang.Diagnostics) string {
			found, passed, failed = append(found, failures...), passed+tests-len(failures), failed+len(failures)
			result["passed"], result["failed"] = passed, failed
			return fmt.Sprintf("%d passed, %d failed", tests-len(failures), len(failures))
		}
		summary = count(len(p.Tests), engine.RunTests(p))
		lock, _ := sources.Lock() // it has compiled
		for _, name := range lock.Names() {
			summary += fmt.Sprintf("\npack %s: %s", name, count(pack.Test(sources, name)))
		}
		return found, summary
	})
}
