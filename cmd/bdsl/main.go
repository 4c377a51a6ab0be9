// Bdsl compiles BDSL policies and runs them beside a coding agent.
// This package holds flags and printing only.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"github.com/bdsl-lang/bdsl/internal/dirs"
)

var commands []kong.Option

func register(name, help string, command any) bool {
	commands = append(commands, kong.DynamicCommand(name, help, "", command))
	return true
}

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
	parser := kong.Must(&struct{}{}, append(commands,
		kong.Name("bdsl"),
		kong.Description("Decide a coding agent's tool calls by policy: proceed, ask or block."),
		kong.Vars{"policy": dirs.Policy(), "state": dirs.State()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)...)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	chosen, err := parser.Parse(args)
	if err != nil {
		err = usageError(err.Error() + " (see bdsl --help)")
	} else {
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
