package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/inspect/ruling"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store"
	"github.com/bdsl-lang/bdsl/store/local"
)

const (
	requestTimeout = 30 * time.Second
	importBatch    = 2000 // keeps a request well under the daemon's size limit
)

// A Backend is what is behind a command: the daemon, if one serves its folders, and otherwise the folders themselves.
type Backend struct {
	PolicyDir, StateDir string // the default PolicyDir stands for whichever a daemon serves
	InProcess           bool   // even if there is a daemon
	// Load compiles the folder as it stands. Without it, a policy that does not load gives way as it would in a daemon.
	Load func() (*policy.Policy, *load.Stack, error)
	// Warn is told what had to be done without.
	Warn func(string)
}

// ask makes a request of the daemon. [ErrNoDaemon] means that the folders are to be used.
func (b *Backend) ask(method, path string, body, reply any) error {
	if b.InProcess {
		return ErrNoDaemon
	}
	daemon, err := Find(b.StateDir)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	return daemon.Do(ctx, method, path, body, reply)
}

// askOfPolicy is ask for an answer that depends on the policy.
func (b *Backend) askOfPolicy(method, path string, body, reply any) error {
	if b.PolicyDir != dirs.Policy() && !b.InProcess {
		status, err := StatusOf(b.StateDir)
		if err != nil {
			return err
		}
		if !load.SameFolder(b.PolicyDir, status.PolicyDir) {
			return ErrNoDaemon
		}
	}
	return b.ask(method, path, body, reply)
}

// Decide returns the reply to an event, or one for each input if it is a named decision of a list.
func (b *Backend) Decide(event *wire.Event) (replies []engine.Ranked, err error) {
	inputs, isBatch := event.Batch()
	if isBatch {
		query := url.Values{"profile": {event.Profile}}
		if dials, _ := json.Marshal(event.Dials); event.Dials != nil {
			query.Set("dials", string(dials))
		}
		err = b.askOfPolicy(http.MethodPost, "/v1/decisions/"+url.PathEscape(event.Decision)+"?"+query.Encode(), inputs, &replies)
	} else {
		replies = make([]engine.Ranked, 1)
		err = b.askOfPolicy(http.MethodPost, "/v1/events", event, &replies[0].Reply)
	}
	if !errors.Is(err, ErrNoDaemon) {
		return replies, err
	}
	e, err := b.open()
	if err != nil {
		return nil, err
	}
	defer e.Close()
	if project := e.Layers.ProjectAt(engine.Whereabouts{Root: event.Root, Cwd: event.Cwd}); project != nil {
		notice, _ := project.Notice()
		b.warn(notice)
	}
	if isBatch {
		return e.Rank(event, inputs)
	}
	reply, err := e.HandleContext(context.Background(), event)
	return []engine.Ranked{{Reply: reply}}, err
}

// Tell delivers an answer or an allowance, which is of no use unless it is kept.
func (b *Backend) Tell(event *wire.Event) error {
	if err := b.ask(http.MethodPost, "/v1/events", event, &wire.Reply{}); !errors.Is(err, ErrNoDaemon) {
		return err
	}
	e, err := b.open()
	if err != nil {
		return err
	}
	defer e.Close()
	if e.Trouble != nil {
		return engine.ErrNotKept
	}
	_, err = e.Handle(event)
	return err
}

// Rule writes a ruling on a record of log, and gives the engine the user's answer.
func (b *Backend) Rule(log *store.Store, record *engine.Record, request ruling.Request) (made *ruling.Ruling, err error) {
	if err = b.askOfPolicy(http.MethodPost, fmt.Sprint("/v1/rulings/", record.Seq), request, &made); !errors.Is(err, ErrNoDaemon) {
		return made, err
	}
	// It must be the folders that the next hook will go by.
	own := *b
	if own.PolicyDir == dirs.Policy() && os.Getenv("BDSL_POLICY") == "" {
		own.PolicyDir = cmp.Or(settings.LastServed(b.StateDir).Policy, own.PolicyDir)
	}
	governor := local.Governor(own.PolicyDir, b.StateDir)
	governor.ManagedDir, _ = settings.ManagedDir(b.StateDir)
	editor := ruling.Editor{Governor: governor, Layers: load.New(governor.PolicyDir, governor.StateDir), Log: log}
	editor.Layers.Managed.Dir = governor.ManagedDir
	if made, err = editor.Rule(record, request); err != nil {
		return nil, err
	}
	return made, made.Tell(own.Tell)
}

// Explain explains a record of log, or else an event that is only proposed. log is nil if nothing has been logged.
// It needs Load.
func (b *Backend) Explain(log *store.Store, record *engine.Record, event *wire.Event) (x *explain.Explanation, err error) {
	if record != nil {
		err = b.askOfPolicy(http.MethodGet, fmt.Sprint("/v1/explain/", record.Seq), nil, &x)
	} else {
		err = b.askOfPolicy(http.MethodPost, "/v1/explain", event, &x)
	}
	if !errors.Is(err, ErrNoDaemon) {
		return x, err
	}
	compiled, layers, err := b.Load()
	if err != nil {
		return nil, err
	}
	e, err := local.Inspect(compiled, layers.PolicyAt, local.Governor(b.PolicyDir, b.StateDir), log)
	if err != nil {
		return nil, err
	} else if record != nil {
		return explain.Logged(e, log, record)
	}
	event.Client = new(caller.ThisClient())
	return explain.Proposed(e, log, *event)
}

// Import adds evidence. Importing it again changes nothing.
func (b *Backend) Import(evidence []engine.Evidence) (total store.Imported, err error) {
	for batch := range slices.Chunk(evidence, importBatch) {
		var part store.Imported
		if err = b.ask(http.MethodPost, "/v1/evidence", batch, &part); errors.Is(err, ErrNoDaemon) {
			return local.Import(b.StateDir, evidence)
		} else if err != nil {
			break
		}
		total.Added, total.Replaced, total.Known = total.Added+part.Added, total.Replaced+part.Replaced, total.Known+part.Known
	}
	return total, err
}

// Forget drops answers.
func (b *Backend) Forget(f engine.Forgetting) (forgotten store.Forgotten, err error) {
	if err = b.ask(http.MethodPost, "/v1/forget", f, &forgotten); !errors.Is(err, ErrNoDaemon) {
		return forgotten, err
	}
	e, err := b.open()
	if err != nil {
		return forgotten, err
	}
	defer e.Close()
	return e.Forget(f)
}

func (b *Backend) open() (_ *local.Engine, err error) {
	options := local.Options{PolicyDir: b.PolicyDir, StateDir: b.StateDir}
	if b.Load != nil {
		if options.Policy, options.Layers, err = b.Load(); err != nil {
			return nil, err
		}
	}
	e := local.Open(options)
	if e.Trouble != nil {
		b.warn(e.Trouble.Error())
	}
	b.warn(e.Status.Notice())
	return e, nil
}

func (b *Backend) warn(text string) {
	if text != "" && b.Warn != nil {
		b.Warn(text)
	}
}
