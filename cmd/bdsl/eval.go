package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
)

type evalCmd struct {
	JSON bool   `help:"Print the value as JSON; print then writes to standard error."`
	File string `arg:"" help:"The script, or - for standard input."`
}

func (evalCmd) Help() string {
	return `Example:

  echo '(mean (measure unit :beta 3 1))' | bdsl eval -`
}

func (c *evalCmd) Run() error {
	src, err := readSource(c.File)
	if err != nil {
		return err
	}
	name := c.File
	if name == "-" {
		name = "<stdin>"
	}
	opts := compiler.ScriptOptions{Output: os.Stdout, JSON: c.JSON}
	if c.JSON {
		opts.Output = os.Stderr
	}
	value, err := compiler.RunScript(name, src, opts)
	if faults, ok := errors.AsType[lang.Diagnostics](err); ok {
		printDiagnostics(faults)
		return exitCode(1)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Println(value)
	return err
}
