// Package daemon serves one engine over HTTP, reloads its policy when the folder changes, and keeps its state.
//
// An event passes the guard (internal/guard), is read within limits (body.go), and goes to the
// engine, which commits it to the store before it replies. A save is noticed by internal/watch and
// compiled aside (reload.go). routes.go lists every route.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/daemon/audit"
	"github.com/bdsl-lang/bdsl/daemon/internal/hub"
	"github.com/bdsl-lang/bdsl/inspect/ruling"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
	"github.com/bdsl-lang/bdsl/store/fleet"
	"github.com/bdsl-lang/bdsl/store/local"
	"github.com/bdsl-lang/bdsl/store/saved"
)

// Options say how to serve.
type Options struct {
	PolicyDir, StateDir string
	ManagedDir          string // by default, the system's
	Network
	Retention  time.Duration // of records; zero keeps them for ever
	OmitInputs bool
	Fleet      fleet.Settings // with no URL, that of the settings
	Audit      bool           // export records, whatever the user's settings say
	Version    string
	Program    string // the path by which it was started, if it can run that again
	OnDemand   bool   // a hook started it, and a newer one may replace it
	Log        *slog.Logger
}

// A Daemon is a state folder being served.
type Daemon struct {
	options  Options
	log      *slog.Logger
	token    string
	started  time.Time
	built    time.Time // when its program's file was written
	versions sync.Map  // see versionOf
	end      context.CancelCauseFunc

	engine  *engine.Engine
	store   *store.Store
	fleet   *fleet.Fleet // nil if alone
	audit   *audit.Exporter
	metrics *metrics
	twins   twins

	records hub.Hub[*engine.Record] // masked, as they are stored; shared, so never to be changed
	reloads hub.Hub[*load.Status]

	layers        *load.Stack
	managed, user followed
	reloading     sync.Mutex             // held to use the folders of layers, and their readings
	ruling        sync.Mutex             // held to add to the user's folder
	edits         map[string]ruling.Edit // those that can be undone
	folder        atomic.Pointer[load.Status]

	lock         fs.FileInfo // as it was claimed; nil if the disk could not hold one
	listeners    listeners
	socket       listeners     // none if the file system cannot hold one
	findable     bool          // the address file has been written
	refusals     sync.Map      // those already logged
	largeBodies  chan struct{} // a place for each that may be decoded at once
	storeFailing atomic.Bool

	cleanups []func() error // in the order of their making
}

// Start claims the state folder and the address, and loads the policy. Requests wait until [Daemon.Serve], which must follow.
func Start(options Options) (*Daemon, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	options.ManagedDir = cmp.Or(options.ManagedDir, dirs.SystemManaged())
	options.chooseFleet()
	d := &Daemon{options: options, log: options.Log, started: time.Now(), edits: map[string]ruling.Edit{}, largeBodies: make(chan struct{}, 2)}
	d.metrics, d.built = newMetrics(d), buildTime()
	if err := d.start(); err != nil {
		return nil, errors.Join(err, d.close())
	}
	d.listenAtSocket()
	// Before anything says that the daemon is up, since scripts wait for that and then look for it.
	if err := d.writeAddress(); err != nil {
		d.log.Error("cannot write the address file; until it can be, hooks and commands may not find this daemon", "error", err)
	}
	return d, nil
}

func (d *Daemon) start() error {
	dir := d.options.StateDir
	release, err := local.Claim(dir)
	if err != nil {
		return err
	}
	d.cleanups = append(d.cleanups, func() error { release(); return nil })
	d.lock, _ = os.Stat(d.lockFile())
	if d.store, err = store.Open(dir); err != nil {
		return err
	}
	d.cleanups = append(d.cleanups, d.store.Close)
	if err := d.store.SetOmitsInputs(d.options.OmitInputs); err != nil {
		d.log.Error("cannot note whether inputs are to be stored", "error", err)
	}
	if d.token, err = store.Token(dir); err != nil {
		return err
	}
	if d.listeners, err = d.options.listen(); err != nil {
		return err
	}
	d.cleanups = append(d.cleanups, d.listeners.close)
	if err := d.startEngine(); err != nil {
		return err
	}
	if err := d.joinFleet(); err != nil {
		return err
	}
	d.startAudit()
	return nil
}

func (d *Daemon) startAudit() {
	o := d.options
	d.audit = audit.New(audit.Options{
		Sources: audit.Sources{ManagedDir: o.ManagedDir, PolicyDir: o.PolicyDir, Flag: o.Audit, OnDemand: o.OnDemand},
		Store:   d.store, OmitInputs: o.OmitInputs, Version: o.Version, Log: d.log,
	})
	d.cleanups = append(d.cleanups, d.audit.Close)
}

func (d *Daemon) startEngine() error {
	key, err := store.Key(d.options.StateDir)
	if err != nil {
		return err
	}
	var learned engine.Sums
	var reading errgroup.Group
	reading.Go(func() (err error) {
		learned, err = d.store.Sums()
		return err
	})
	policy, err := d.watchPolicy()
	if err := errors.Join(err, reading.Wait()); err != nil {
		return err
	}
	d.engine = engine.New(policy, engine.Options{
		Journal:    d.store,
		Archive:    d.store,
		Saver:      saved.Store(d.options.StateDir),
		Key:        key,
		Governor:   d.governor(),
		Projects:   d.layers.PolicyAt,
		OmitInputs: d.options.OmitInputs,
		Observe:    d.observe,
		Warn:       func(warning string) { d.log.Warn(warning) },
	})
	d.engine.LearnSums(learned)
	d.collect()
	return nil
}

func (d *Daemon) governor() engine.Governor {
	return engine.Governor{PolicyDir: d.options.PolicyDir, ManagedDir: d.layers.Managed.Dir, StateDir: d.options.StateDir, Address: d.listeners.localAddress()}
}

// observe is called by the engine with each record.
func (d *Daemon) observe(record *engine.Record) {
	d.metrics.count(record)
	d.records.Publish(record)
	if len(record.Evidence) > 0 {
		d.learned()
	}
	if failing := record.Seq == 0; failing != d.storeFailing.Load() {
		d.logStoreHealth()
	}
}

// logStoreHealth speaks once when the store begins to fail, and once when it recovers.
func (d *Daemon) logStoreHealth() {
	problem := d.store.Health().Error
	switch failing := problem != ""; {
	case d.storeFailing.Swap(failing) == failing:
	case failing:
		d.log.Error("events are not being stored; still deciding, but refusing answers", "error", problem)
	default:
		d.log.Info("events are being stored again")
	}
}

// Serve answers requests until ctx ends, or it is asked to stop. It then finishes those in hand, and frees the state folder.
func (d *Daemon) Serve(ctx context.Context) error {
	ctx, d.end = context.WithCancelCause(ctx)
	jobs, ctx := errgroup.WithContext(ctx)
	background := []func(context.Context){
		d.keepAddress, d.keepCollecting, d.audit.Run, d.keepIndexed, d.expireRecords, d.expireSavedFiles, d.follow(&d.managed), d.follow(&d.user),
	}
	if d.fleet != nil {
		background = append(background, d.fleet.Run)
	}
	for _, job := range background {
		jobs.Go(func() error {
			job(ctx)
			return nil
		})
	}
	jobs.Go(func() error { return d.watchClaim(ctx) })
	server := d.newServer(ctx)
	for _, listener := range slices.Concat(d.listeners, d.socket) {
		jobs.Go(func() error {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
	}
	<-ctx.Done()
	d.drain(server)
	err := errors.Join(jobs.Wait(), d.close())
	if err == nil && errors.Is(context.Cause(ctx), ErrRestart) {
		return ErrRestart
	}
	return err
}

func (d *Daemon) close() (err error) {
	for i := len(d.cleanups) - 1; i >= 0; i-- {
		err = errors.Join(err, d.cleanups[i]())
	}
	return err
}

func (d *Daemon) keepIndexed(ctx context.Context) {
	d.store.KeepIndexed(ctx, 5*time.Minute, func(err error) { d.log.Error("cannot index the log for the dashboard", "error", err) })
}

func (d *Daemon) expireRecords(ctx context.Context) {
	for keep := d.options.Retention; keep > 0 && ctx.Err() == nil; {
		if err := d.store.Expire(ctx, time.Now().Add(-keep)); err != nil && ctx.Err() == nil {
			d.log.Error("cannot remove expired records", "error", err)
		}
		pause(ctx, min(time.Hour, max(keep/2, time.Second)))
	}
}

func (d *Daemon) expireSavedFiles(ctx context.Context) {
	for ; ctx.Err() == nil; pause(ctx, time.Hour) {
		if err := saved.Store(d.options.StateDir).Expire(ctx, time.Now()); err != nil && ctx.Err() == nil {
			d.log.Error("cannot remove expired saved files", "error", err)
		}
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
