package daemon

import (
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/daemon/internal/watch"
	"github.com/bdsl-lang/bdsl/internal/load"
)

// pollInterval is for file systems that send no events, such as NFS and some containers' mounts.
const pollInterval = 2 * time.Second

// watchPolicy returns the policy to start with.
func (d *Daemon) watchPolicy() (_ *compiler.Policy, err error) {
	d.loader.Dir = d.options.PolicyDir
	if d.loader.LastGood, err = d.store.LastGood(d.loader.Dir); err != nil {
		return nil, err
	}
	watcher, first := watch.New(watch.Options{Dir: d.loader.Dir, Matches: compiler.Concerns, Read: d.loader.Read, Poll: pollInterval})
	if watcher.Deaf != nil {
		d.log.Warn("the system's limit on file watchers is reached, so saves will be noticed late", "within", pollInterval, "error", watcher.Deaf)
	}
	d.watcher, d.cleanups = watcher, append(d.cleanups, watcher.Close)
	policy, status := d.loader.Load(first.Files, first.Err)
	d.keep()
	d.report(&status, d.started)
	return policy, nil
}

// reload makes the folder's new state live, if it is sound.
func (d *Daemon) reload(state watch.State) {
	start, old := time.Now(), d.folder.Load()
	policy, status := d.loader.Load(state.Files, state.Err)
	if policy.Hash == old.Policy && status.Serving != load.FromShipped && old.Serving != load.FromShipped {
		status.Loaded = old.Loaded
	} else {
		d.engine.Swap(policy)
		if d.fleet != nil {
			d.fleet.Reloaded()
		}
	}
	d.metrics.reloaded(status.Error == "", time.Since(start))
	d.report(&status, start)
	d.keep()
}

// keep makes the last good files outlast a restart.
func (d *Daemon) keep() {
	d.watcher.InUse(d.loader.LastGood)
	if err := d.store.SetLastGood(d.loader.Dir, d.loader.LastGood); err != nil {
		d.log.Error("cannot keep this policy as the last good one", "error", err)
	}
}

const maxLoggedDiagnostics = 20

func (d *Daemon) report(status *load.Status, start time.Time) {
	d.folder.Store(status)
	d.reloads.Publish(status)
	switch status.Serving {
	case load.FromFolder:
		d.log.Info("policy loaded", "policy", status.Policy, "took", time.Since(start).Round(100*time.Microsecond))
	case load.FromLastGood:
		d.log.Error("the policy folder does not load; serving the last good policy", "policy", status.Policy, "error", status.Error)
	case load.FromShipped:
		d.log.Error("the policy folder does not load and has no last good policy; asking about every call that does more than read", "policy", status.Policy, "error", status.Error)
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
