// Package local runs an engine on a state folder for one short command, when no daemon answers.
package local

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/engine"
	"github.com/bdsl-lang/bdsl/internal/store"
)

// An Engine decides with the evidence and sessions of a state folder, and records there.
type Engine struct {
	*engine.Engine
	store *store.Store
}

// Open returns an engine, and what it had to do without. The rules must hold whatever else is
// broken, so a state folder that cannot be used is left out, and a nil policy gives way to the
// last good one or else the shipped one.
func Open(policy *compiler.Policy, policyDir, stateDir string) (*Engine, []error) {
	var warnings []error
	options := engine.Options{Governor: Governor(policyDir, stateDir)}
	e := &Engine{}
	learned, err := e.openStore(stateDir, &options)
	if err != nil {
		warnings = append(warnings, fmt.Errorf("deciding without what has been learned: %w", err))
	}
	if policy == nil && e.store != nil {
		if files, _ := e.store.LastGood(options.Governor.PolicyDir); files != nil {
			policy, _ = compiler.Compile(compiler.Sources{Dir: policyDir, Files: files}, compiler.Options{})
			warnings = append(warnings, errors.New("deciding by the last good policy"))
		}
	}
	if policy == nil {
		policy, _ = compiler.Compile(compiler.Sources{}, compiler.Options{})
		warnings = append(warnings, errors.New("deciding by the shipped policy"))
	}
	e.Engine = engine.New(policy, options)
	e.Learn(learned)
	return e, warnings
}

func (e *Engine) openStore(dir string, options *engine.Options) (learned []engine.Tally, err error) {
	if e.store, err = store.Open(dir); err != nil {
		return nil, err
	}
	key, err := store.Key(dir)
	if err != nil {
		return nil, err
	}
	options.Journal, options.Key, options.OmitInputs = e.store, key, e.store.OmitsInputs()
	return e.store.Tallies()
}

// Close waits for what is being recorded.
func (e *Engine) Close() {
	if e.store != nil {
		_ = e.store.Close() // each record has been committed already
	}
}

// Governor returns where the daemon of these folders is, or was last.
func Governor(policyDir, stateDir string) engine.Governor {
	address, _ := os.ReadFile(filepath.Join(stateDir, "address"))
	policyDir, _ = filepath.Abs(policyDir)
	stateDir, _ = filepath.Abs(stateDir)
	return engine.Governor{PolicyDir: policyDir, StateDir: stateDir, Address: strings.TrimSpace(string(address))}
}
