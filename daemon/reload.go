package daemon

import (
	"fmt"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/daemon/internal/watch"
	"github.com/bdsl-lang/bdsl/internal/engine"
	"github.com/bdsl-lang/bdsl/lang"
)

// pollInterval is for file systems that send no events, such as NFS and some containers' mounts.
const pollInterval = 2 * time.Second

// Where the live policy came from.
const (
	fromFolder   = "folder"
	fromLastGood = "last-good"
	fromShipped  = "shipped"
)

// A PolicyStatus says which policy is live, and how the folder's latest state loaded.
type PolicyStatus struct {
	Policy      string           `json:"policy"`
	Serving     string           `json:"serving"`
	Loaded      time.Time        `json:"loaded"`
	Error       string           `json:"error,omitempty"`
	Diagnostics lang.Diagnostics `json:"diagnostics,omitempty"`
	Empty       []string         `json:"empty,omitempty"` // files that were saved empty, and keep their text
}

// watchPolicy returns the policy to start with: the folder's, else its last good one, else the shipped one.
func (d *Daemon) watchPolicy() (policy *compiler.Policy, err error) {
	dir := d.options.PolicyDir
	lastGood, err := d.store.LastGood(dir)
	if err != nil {
		return nil, err
	}
	var status PolicyStatus
	watcher, first := watch.New(watch.Options{
		Dir: dir, Matches: compiler.IsSource, Poll: pollInterval,
		Read: func() (watch.Files, error) {
			sources, err := compiler.ReadFolder(dir)
			return sources.Files, err
		},
	}, lastGood)
	if watcher.Deaf != nil {
		d.log.Warn("the system's limit on file watchers is reached, so saves will be noticed late", "within", pollInterval, "error", watcher.Deaf)
	}
	d.watcher, d.cleanups = watcher, append(d.cleanups, watcher.Close)

	if policy, status = d.build(first); policy != nil {
		d.keep(first.Files)
	}
	if policy == nil && len(lastGood) > 0 {
		policy, _ = d.compile(lastGood) // its tests passed once, and it is the best that there is
	}
	if policy == nil {
		var faults lang.Diagnostics
		if policy, faults = d.compile(nil); policy == nil {
			return nil, fmt.Errorf("the shipped policy does not compile:\n%w", faults)
		}
		status.Serving = fromShipped
	}
	status.Policy, status.Loaded = policy.Hash, time.Now().UTC()
	d.report(&status, d.started)
	return policy, nil
}

// reload makes the folder's new state live, if it is sound.
func (d *Daemon) reload(state watch.State) {
	start, old := time.Now(), d.folder.Load()
	policy, status := d.build(state)
	status.Policy, status.Loaded = old.Policy, old.Loaded
	if policy == nil && old.Serving == fromShipped {
		status.Serving = fromShipped
	}
	if policy != nil && policy.Hash != old.Policy {
		d.engine.Swap(policy)
		status.Policy, status.Loaded = policy.Hash, time.Now().UTC()
		if d.fleet != nil {
			d.fleet.Reloaded()
		}
	}
	d.metrics.reloaded(policy != nil, time.Since(start))
	d.report(&status, start)
	if policy != nil {
		d.keep(state.Files)
	}
}

// build returns no policy if the folder cannot be read, does not compile or fails its own tests.
func (d *Daemon) build(state watch.State) (policy *compiler.Policy, status PolicyStatus) {
	status = PolicyStatus{Serving: fromLastGood, Empty: state.Empty}
	defer func() {
		if fault := recover(); fault != nil {
			policy, status.Error = nil, fmt.Sprint("a fault in bdsl's compiler: ", fault)
		}
	}()
	if state.Err != nil {
		status.Error = state.Err.Error()
		return nil, status
	}
	if policy, status.Diagnostics = d.compile(state.Files); policy != nil {
		status.Diagnostics = append(status.Diagnostics, engine.RunTests(policy)...)
	}
	if first := slices.IndexFunc(status.Diagnostics, func(d *lang.Diagnostic) bool { return !d.Warning }); first >= 0 {
		status.Error = status.Diagnostics[first].Error()
		return nil, status
	}
	status.Serving = fromFolder
	return policy, status
}

func (d *Daemon) compile(files watch.Files) (*compiler.Policy, lang.Diagnostics) {
	return compiler.Compile(compiler.Sources{Dir: d.options.PolicyDir, Files: files}, compiler.Options{Cache: &d.cache})
}

// keep makes files the last good ones, now and after a restart.
func (d *Daemon) keep(files watch.Files) {
	d.watcher.InUse(files)
	if err := d.store.SetLastGood(d.options.PolicyDir, files); err != nil {
		d.log.Error("cannot keep this policy as the last good one", "error", err)
	}
}

const maxLoggedDiagnostics = 20

func (d *Daemon) report(status *PolicyStatus, start time.Time) {
	d.folder.Store(status)
	d.reloads.Publish(status)
	switch status.Serving {
	case fromFolder:
		d.log.Info("policy loaded", "policy", status.Policy, "took", time.Since(start).Round(100*time.Microsecond))
	case fromLastGood:
		d.log.Error("the policy folder does not load; serving the last good policy", "policy", status.Policy, "error", status.Error)
	case fromShipped:
		d.log.Error("the policy folder does not load and has no last good policy; serving the shipped policy alone", "policy", status.Policy, "error", status.Error)
	}
	for _, diagnostic := range status.Diagnostics[:min(len(status.Diagnostics), maxLoggedDiagnostics)] {
		if text := diagnostic.Error(); text != status.Error {
			d.log.Warn(text)
		}
	}
	for _, name := range status.Empty {
		d.log.Warn("an empty file keeps its previous text; to drop that, delete the file", "file", name)
	}
}
