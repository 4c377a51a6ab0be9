// Package local runs an engine on a state folder for one short command, when no daemon answers.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store"
	"github.com/bdsl-lang/bdsl/store/saved"
)

// Options say what to open.
type Options struct {
	PolicyDir, StateDir string
	Layers              *load.Stack    // by default, those around PolicyDir
	Policy              *policy.Policy // one that Layers has examined; by default, the one that a daemon would serve
	OmitInputs          bool           // even if the last daemon did not
}

// An Engine decides with the evidence and sessions of a state folder. It records in the store if it can
// be the folder's writer, and otherwise in the writer's inbox.
type Engine struct {
	*engine.Engine
	Layers *load.Stack
	Status load.Status // unless a policy was given
	// Trouble is why the state folder was left out. The rules must hold whatever else is broken.
	Trouble error

	dir     string
	store   *store.Store
	release func() // nil unless this is the writer
	forgets bool   // what it is told may not be there next time
}

// Open returns an engine, whatever state the folders are in.
func Open(o Options) *Engine {
	e := &Engine{dir: o.StateDir, Layers: o.Layers}
	options := engine.Options{Governor: Governor(o.PolicyDir, o.StateDir), OmitInputs: o.OmitInputs, Client: new(caller.ThisClient())}
	if e.Layers == nil {
		e.Layers = load.New(options.Governor.PolicyDir, o.StateDir)
	}
	options.Projects = e.Layers.PolicyAt
	options.Governor.ManagedDir, _ = filepath.Abs(e.Layers.Managed.Dir)
	learned, err := e.openState(&options)
	if err != nil {
		e.Close()
		e.Trouble, e.store, e.release, options.Journal, options.Archive = fmt.Errorf("deciding without the state folder: %w", err), nil, nil, nil, nil
	}
	if err == nil { // or it is not known whether inputs may be stored
		options.Saver = saved.Store(e.dir)
	}
	e.forgets = err != nil || !store.Markable(e.dir)
	if o.Policy == nil {
		o.Policy, e.Status = e.Layers.LoadNow()
		if e.release != nil {
			_ = e.Layers.Keep(e.store) // an older one is still good
		}
	}
	e.Engine = engine.New(o.Policy, options)
	e.LearnSums(learned)
	e.collect()
	return e
}

func (e *Engine) openState(options *engine.Options) (learned engine.Sums, err error) {
	if e.release, err = store.Claim(e.dir); err == nil {
		e.store, err = store.Open(e.dir)
		options.Journal = e.store
	} else if errors.Is(err, reach.ErrLocked) {
		if e.store, err = store.OpenReadOnly(e.dir); errors.Is(err, fs.ErrNotExist) {
			err = nil // the writer is still making it
		}
		options.Journal = store.Inbox{Dir: e.dir, Store: e.store}
	}
	if err == nil {
		options.Key, err = store.Key(e.dir)
	}
	if err != nil || e.store == nil {
		return learned, err
	}
	options.Archive = e.store
	options.OmitInputs = options.OmitInputs || e.store.OmitsInputs()
	if err := e.Layers.Recall(e.store); err != nil {
		return learned, err
	}
	return e.store.Sums()
}

// HandleContext is the engine's, but takes no session for whole that the state folder cannot vouch for.
func (e *Engine) HandleContext(ctx context.Context, event *wire.Event) (wire.Reply, error) {
	event.Incomplete = event.Incomplete || e.forgets
	if e.Trouble != nil {
		store.MarkGap(e.dir, event.Session)
	}
	return e.Engine.HandleContext(ctx, event)
}

// Forget drops answers, which only the folder's writer can.
func (e *Engine) Forget(f engine.Forgetting) (store.Forgotten, error) {
	if e.release == nil {
		return store.Forgotten{}, cmp.Or(e.Trouble, fmt.Errorf("%s: %w; try again", e.dir, reach.ErrLocked))
	}
	return e.store.Forget(e.Engine, f)
}

func (e *Engine) collect() {
	if e.release != nil && e.Engine != nil {
		_ = e.store.Collect(e.Adopt) // what it cannot adopt is marked as a gap
	}
}

// Close waits for what is being recorded, and frees the folder.
func (e *Engine) Close() {
	if e.collect(); e.store != nil {
		_ = e.store.Close() // each record has been committed already
	}
	if e.release != nil {
		e.release()
	}
}

// Governor returns where the daemon of these folders is, or was last.
func Governor(policyDir, stateDir string) engine.Governor {
	address, _ := reach.Read(stateDir, reach.AddressFile)
	policyDir, _ = filepath.Abs(policyDir)
	stateDir, _ = filepath.Abs(stateDir)
	managedDir, _ := filepath.Abs(dirs.Managed())
	return engine.Governor{PolicyDir: policyDir, ManagedDir: managedDir, StateDir: stateDir, Address: address}
}
