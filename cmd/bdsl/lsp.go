package main

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/bdsl-lang/bdsl/lsp"
)

type lspCmd struct {
	policyFlag
	stateFlag
	Stdio bool `hidden:"" help:"Accepted because some editors always pass it."`
}

func (lspCmd) Help() string {
	return "An editor starts this; see docs/editors.md.\n\nExample, in Neovim:\n\n  :lua vim.lsp.start({ cmd = { 'bdsl', 'lsp' } })"
}

func (c *lspCmd) Run() error {
	dir, err := filepath.Abs(c.Policy)
	if err != nil {
		return err
	}
	stdio := struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout}
	return lsp.Serve(context.Background(), stdio, lsp.Options{PolicyDir: dir, StateDir: c.State, Version: version()})
}
