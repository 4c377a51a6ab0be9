package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/daemon/legacy"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

type importCmd struct {
	policyFlag
	stateFlag
	Files    []string `arg:"" name:"file" help:"The output of bdsl log --evidence, or credence-pi's observations.jsonl or counts files; - is standard input."`
	Belief   string   `help:"The belief that a counts file is for, if its features do not tell." placeholder:"NAME"`
	Features []string `help:"A counts file's features, in order, if it does not name them." placeholder:"NAME"`
	Cap      float64  `help:"How many answers one context of a counts file may weigh, so that yours can still outweigh it; 0 for no limit." default:"10"`
	JSON     bool     `help:"Print the result as JSON."`
}

func (importCmd) Help() string {
	return `Importing a file twice counts it once. If any file is at fault, nothing is imported.

Example:

  bdsl import ~/.credence-pi/observations.jsonl`
}

func (c *importCmd) Run() error {
	var evidence []engine.Evidence
	for _, name := range c.Files {
		more, err := c.read(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		evidence = append(evidence, more...)
	}
	imported, err := standIn(c.Policy, c.State).Import(evidence)
	if err != nil {
		return err
	}
	c.warnOfSetAside(evidence)
	if c.JSON {
		return printJSON(imported)
	}
	fmt.Printf("%d added, %d replaced, %d already known\n", imported.Added, imported.Replaced, imported.Known)
	return nil
}

// warnOfSetAside tells of the evidence that is kept, but that the policy cannot count.
func (c *importCmd) warnOfSetAside(evidence []engine.Evidence) {
	analysis, err := load.New(c.Policy, "").Open(c.Policy)
	if err != nil {
		return // exported evidence needs no policy
	}
	policy := analysis.Policy
	tallies := make([]engine.Tally, len(evidence))
	for i := range evidence {
		tallies[i] = evidence[i].Tally
	}
	engine.New(policy, engine.Options{Warn: func(warning string) { fmt.Fprintln(os.Stderr, "warning:", warning) }}).Learn(tallies)
}

func (c *importCmd) read(name string) ([]engine.Evidence, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return nil, errors.Unwrap(err)
		}
		defer func() { _ = file.Close() }()
	}
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	if store.IsExport(text) {
		return store.ReadExport(text)
	} else if !legacy.Recognises(text) {
		return nil, errors.New("this is not exported evidence, a credence-pi log or a counts file")
	}
	policy, err := loadPolicy(c.Policy)
	if err != nil {
		return nil, err
	}
	evidence, skipped, err := legacy.Read(text, policy, legacy.CountsOptions{
		Name: filepath.Base(name), Features: c.Features, Belief: c.Belief, Cap: c.Cap, Time: time.Now().UTC(),
	})
	if skipped > 0 && err == nil {
		fmt.Fprintf(os.Stderr, "%s: unreadable lines skipped: %d\n", name, skipped)
	}
	return evidence, err
}
