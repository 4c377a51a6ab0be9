package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/lang"
)

type fmtCmd struct {
	policyFlag
	Check bool     `help:"Change nothing; list the files that would change, and exit 1 if there are any."`
	JSON  bool     `help:"Print the changed files and the diagnostics as JSON."`
	Paths []string `arg:"" optional:"" help:"Files and folders, or - for standard input; by default --policy."`

	changed []string
	found   lang.Diagnostics
}

func (fmtCmd) Help() string {
	return "Lists the files that it changes. A file that does not parse is left as it is.\n\nExample:\n\n  bdsl fmt --check policy/"
}

func (c *fmtCmd) Run() error {
	if slices.Contains(c.Paths, "-") && c.JSON && !c.Check {
		return usageError("- prints the formatted text, so it takes --json only with --check")
	}
	var err error
	if len(c.Paths) == 0 {
		err = c.folder(c.Policy)
	}
	for _, path := range c.Paths {
		err = errors.Join(err, c.path(path))
	}
	failed := len(c.found) > 0 || c.Check && len(c.changed) > 0
	if c.JSON {
		err = errors.Join(err, printJSON(map[string]any{
			"ok": !failed && err == nil, "changed": append([]string{}, c.changed...), "diagnostics": append(lang.Diagnostics{}, c.found...),
		}))
	} else {
		for _, name := range c.changed {
			fmt.Println(safetext.Line(name))
		}
		printDiagnostics(c.found)
	}
	if err == nil && failed {
		return exitCode(1)
	}
	return err
}

func (c *fmtCmd) path(path string) error {
	if info, err := os.Stat(path); path != "-" && err == nil && info.IsDir() {
		return c.folder(path)
	}
	src, err := readSource(path)
	if err != nil {
		return err
	}
	return c.file(path, src)
}

// readSource reads a file, or standard input for "-", only as far as shows that it is too large to parse.
func readSource(path string) (_ []byte, err error) {
	source := os.Stdin
	if path != "-" {
		if source, err = os.Open(path); err != nil {
			return nil, err
		}
		defer source.Close()
	}
	return io.ReadAll(io.LimitReader(source, lang.MaxSize+1))
}

func (c *fmtCmd) folder(dir string) error {
	sources, err := compiler.ReadFolder(dir)
	if err != nil {
		return err
	}
	lock, err := sources.Lock()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(sources.Files)) {
		if strings.EqualFold(filepath.Ext(name), ".bdsl") && lock.PackOf(name) == "" {
			err = errors.Join(err, c.file(filepath.Join(dir, name), sources.Files[name]))
		}
	}
	return err
}

func (c *fmtCmd) file(path string, src []byte) error {
	formatted, found := lang.Format(path, src)
	switch {
	case len(found) > 0:
		c.found = append(c.found, found...)
		return nil
	case path == "-" && !c.Check:
		_, err := os.Stdout.Write(formatted)
		return err
	case bytes.Equal(formatted, src):
		return nil
	case !c.Check:
		if err := atomicfile.Write(path, formatted, 0o644); err != nil {
			return fmt.Errorf("%s is unchanged: %w", path, err)
		}
	}
	c.changed = append(c.changed, path)
	return nil
}
