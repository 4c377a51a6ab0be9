package main

import (
	"errors"
	"fmt"
	"io"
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
	name, input := "<stdin>", os.Stdin
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return err
		}
		defer file.Close()
		name, input = c.File, file
	}
	src, err := io.ReadAll(io.LimitReader(input, lang.MaxSize+1))
	if err != nil {
		return err
	}
	opts := compiler.ScriptOptions{Output: os.Stdout, JSON: c.JSON}
	if c.JSON {
		opts.Output = os.Stderr
	}
	value, err := compiler.RunScript(name, src, opts)
	if faults, ok := errors.AsType[lang.Diagnostics](err); ok {
		fmt.Fprintln(os.Stderr, faults.String())
		return exitCode(1)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Println(value)
	return err
}
