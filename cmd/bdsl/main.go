// Bdsl compiles BDSL policies and runs them beside a coding agent.
// This package holds flags and printing only.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/bdsl-lang/bdsl/internal/dirs"
)

type policyFlag struct {
	Policy string `help:"Policy folder, laid over the shipped policy (BDSL_POLICY)." default:"${policy}" placeholder:"DIR"`
}

type stateFlag struct {
	State string `help:"State folder (BDSL_STATE)." default:"${state}" placeholder:"DIR"`
}

// A usageError is a wrong command line, as opposed to an error in the input.
type usageError string

func (e usageError) Error() string { return string(e) }

// An exitCode ends a command that has already said why.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	parser := kong.Must(&struct{}{}, append(commands(),
		kong.Name("bdsl"),
		kong.Description("Decide a coding agent's tool calls by policy: proceed, ask or block."),
		kong.Vars{"policy": dirs.Policy(), "state": dirs.State()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)...)
	chosen, err := parser.Parse(respell(args))
	if err != nil {
		err = wrongUsage(err)
	} else if err = refuseRepeats(chosen); err == nil {
		err = chosen.Run()
	}
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "bdsl:", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}

// refuseRepeats keeps a second folder from silently replacing the first.
func refuseRepeats(chosen *kong.Context) error {
	given := 0
	for _, step := range chosen.Path {
		if step.Flag != nil && step.Flag.Name == "policy" {
			given++
		}
	}
	if given > 1 {
		return usageError("--policy is given twice, and takes one folder; to use both, put a link to one inside the other")
	}
	return nil
}

// respell accepts the other ways in which people ask for help or the version.
func respell(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return slices.Concat(args[1:], []string{"--help"})
	case args[0] == "--version":
		return slices.Concat([]string{"version"}, args[1:])
	}
	return args
}

// wrongUsage points to the help of the command that was meant.
func wrongUsage(err error) error {
	command := "bdsl"
	if failed, ok := errors.AsType[*kong.ParseError](err); ok && failed.Context.Selected() != nil {
		command = failed.Context.Selected().FullPath()
	}
	return usageError(fmt.Sprintf("%v (see %s --help)", err, command))
}
