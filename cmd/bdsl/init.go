package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/inspect/ruling"
)

//go:embed starter.bdsl
var starter []byte

type initCmd struct {
	policyFlag
	JSON bool   `help:"Print the file that was written, as JSON."`
	Dir  string `arg:"" optional:"" help:"The folder to write; by default --policy."`
}

func (initCmd) Help() string { return "Example:\n\n  bdsl init && bdsl test" }

func (c *initCmd) Run() error {
	dir := cmp.Or(c.Dir, c.Policy)
	existing, err := compiler.ReadFolder(dir)
	if err != nil {
		return err
	}
	lock, err := existing.Lock()
	if err != nil {
		return err
	}
	for name := range existing.Files {
		if name != compiler.LockFile && lock.PackOf(name) == "" && !strings.HasPrefix(name, ruling.Folder) {
			return fmt.Errorf("%s already holds a policy; nothing was written", dir)
		}
	}
	path := filepath.Join(dir, "policy.bdsl")
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(path, starter, 0o644)); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(map[string]any{"changed": []string{path}})
	}
	fmt.Printf("Wrote %s.\nEdit it and save: a running daemon follows. bdsl test runs its tests.\n", path)
	return nil
}
