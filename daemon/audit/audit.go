// Package audit exports decisions, and the answers about them, as OpenTelemetry logs.
//
// The store is the queue. One goroutine reads it behind a cursor, which moves only past what the receiver has
// answered for, and nothing ahead of the cursor expires. So no event waits for the network, and a record may arrive
// twice but cannot be missed.
package audit

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"go.opentelemetry.io/otel/log"

	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

const (
	batchSize = 128 // of the longest inputs, that is half of the 4 MiB that receivers usually take

	interval     = time.Second
	longestPause = 30 * time.Second
	flushTimeout = time.Second
)

// Options say what to export, and where the rest is said.
type Options struct {
	Sources
	Store      *store.Store
	OmitInputs bool
	Version    string
	Log        *slog.Logger
}

// An Exporter follows the settings, and exports while they say so.
type Exporter struct {
	options Options

	config *config // nil while it is off, or the settings have never loaded
	sender *sender // nil until it is needed, and after a failure
	pause  time.Duration
	retry  time.Time

	mu      sync.Mutex // held to change the fields below, or to read them outside Run
	status  *Status
	cursor  int64
	counted int64 // the last record that status.Pending takes into account
}

// New has the store hold what is unsent, and so must come before anything expires. It does not touch the network.
func New(options Options) *Exporter {
	e := &Exporter{options: options}
	e.noteAttempt(e.configure())
	return e
}

// Run exports until ctx ends.
func (e *Exporter) Run(ctx context.Context) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		e.attempt(ctx)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// Close follows Run. It gives the last records a moment to leave, since a CI job's daemon never starts again.
func (e *Exporter) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	e.retry = time.Time{}
	e.attempt(ctx)
	if status := e.Status(); status != nil && status.Pending > 0 {
		e.options.Log.Warn("audit records wait in the store for the next daemon", "count", status.Pending)
	}
	e.disconnect()
	return nil
}

func (e *Exporter) attempt(ctx context.Context) {
	err := e.configure()
	if e.config != nil { // settings that do not load leave the last good ones in force
		if time.Now().Before(e.retry) {
			return
		}
		failure := e.export(ctx)
		if ctx.Err() != nil {
			return
		}
		e.backOff(failure != nil)
		err = errors.Join(failure, err)
	}
	e.noteAttempt(err)
}

// backOff spreads the tries, so that a whole company does not return to its receiver at once.
func (e *Exporter) backOff(failed bool) {
	if !failed {
		e.pause = 0
		return
	}
	e.disconnect() // the next try reads its certificates again, and does not wait on gRPC's own longer pauses
	e.pause = min(max(2*e.pause, interval), longestPause)
	e.retry = time.Now().Add(e.pause/2 + rand.N(e.pause/2))
}

func (e *Exporter) disconnect() {
	if e.sender != nil {
		_ = e.sender.Shutdown(context.Background()) // it holds nothing
		e.sender = nil
	}
}

// configure takes up any change in the settings.
func (e *Exporter) configure() error {
	next, err := e.options.read()
	if err == nil && next != nil && next.equal(e.config) || err != nil && e.config != nil {
		return err
	}
	e.disconnect()
	e.config, e.pause, e.retry = nil, 0, time.Time{}
	if err == nil && next != nil {
		err = e.begin(next)
	}
	if e.config != nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if err == nil {
		e.status = nil
		e.options.Store.Hold(0)
	} else if e.status == nil {
		e.holdInDoubt(next != nil)
	}
	return err
}

// holdInDoubt is for when it cannot be known where records go. If they went anywhere before, they still may have to.
func (e *Exporter) holdInDoubt(wanted bool) {
	own, _ := e.options.Store.Cursor(userCursor)
	managed, _ := e.options.Store.Cursor(managedCursor)
	if cursor := max(own, managed); cursor > 0 || wanted || e.options.Flag {
		e.status, e.cursor, e.counted = &Status{}, cursor, cursor
		e.options.Store.Hold(1)
	}
}

func (e *Exporter) begin(c *config) error {
	cursor, err := e.options.Store.Cursor(c.cursor())
	if err != nil {
		return err
	}
	e.options.Store.Hold(cursor + 1)
	status := &Status{Managed: c.managed}
	status.Receiver, _ = c.receiver() // the first try says what is wrong with it
	if cursor > 0 {
		if status.Expired, err = e.options.Store.ExpiredAfter(cursor); err != nil {
			return err
		}
	}
	if status.Expired > 0 {
		e.options.Log.Warn("events expired unsent while the audit export was off", "count", status.Expired)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.config, e.status, e.cursor, e.counted = c, status, cursor, cursor
	return nil
}

// export sends all that was stored when it began.
func (e *Exporter) export(ctx context.Context) (err error) {
	if e.sender == nil {
		if e.sender, err = newSender(ctx, e.config, e.options.Version); err != nil {
			return err
		}
	}
	e.mu.Lock()
	err = e.count()
	end := e.counted
	e.mu.Unlock()
	for err == nil && e.cursor < end {
		err = e.exportBatch(ctx, end)
	}
	return err
}

func (e *Exporter) exportBatch(ctx context.Context, end int64) error {
	var records []*engine.Record
	var entries []log.Record
	for record, err := range e.options.Store.Records(store.Filter{After: e.cursor, Before: end + 1, Types: exportedTypes(), Limit: batchSize}) {
		if err != nil {
			return err
		}
		entry, err := e.entry(record)
		if err != nil {
			return err
		}
		records, entries = append(records, record), append(entries, entry)
	}
	if records == nil {
		e.advance(end, 0) // past prompts and results, so that they can expire
		return nil
	}
	return e.deliver(ctx, records, entries)
}

func (e *Exporter) advance(seq int64, records int) {
	// A full disk is no reason to stop: its health is reported, and a restart would only repeat some records.
	if e.options.Store.SetCursor(e.config.cursor(), seq) == nil {
		e.options.Store.Hold(seq + 1)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.cursor = seq
	e.status.Pending -= records
	e.status.Sent += records
}
