package daemon

import (
	"context"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/daemon/internal/watch"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// pollInterval is for file systems that send no events, such as NFS and some containers' mounts.
const pollInterval = 2 * time.Second

// followed is a folder that is being watched.
type followed struct {
	*load.Folder
	watcher *watch.Watcher
	latest  load.Reading
}

// watchPolicy returns the policy to start with.
func (d *Daemon) watchPolicy() (*policy.Policy, error) {
	d.layers = load.New(d.options.PolicyDir, d.options.StateDir)
	d.layers.Managed.Dir, d.layers.Compiled = d.options.ManagedDir, d.reportProject
	if err := d.layers.Recall(d.store); err != nil {
		return nil, err
	}
	d.managed, d.user = d.watch(&d.layers.Managed), d.watch(&d.layers.User)
	policy, status := d.layers.Load(d.managed.latest, d.user.latest)
	d.managed.watcher.InUse(d.managed.LastGood)
	d.keep(&d.user)
	d.report(&status, d.started)
	return policy, nil
}

func (d *Daemon) watch(folder *load.Folder) followed {
	read := func() (watch.Files, error) {
		reading := d.read(folder)
		return reading.Files, reading.Err
	}
	watcher, first := watch.New(watch.Options{Dir: folder.Dir, Matches: compiler.Concerns, Read: read, Poll: pollInterval})
	if watcher.Deaf != nil {
		d.log.Warn("the system's limit on file watchers is reached, so saves will be noticed late", "folder", folder.Dir, "within", pollInterval, "error", watcher.Deaf)
	}
	d.cleanups = append(d.cleanups, watcher.Close)
	return followed{folder, watcher, load.Reading(first)}
}

func (d *Daemon) read(folder *load.Folder) load.Reading {
	d.reloading.Lock()
	asKnown := *folder
	d.reloading.Unlock()
	return asKnown.Read()
}

func (d *Daemon) follow(f *followed) func(context.Context) {
	return func(ctx context.Context) { f.watcher.Run(ctx, func(state watch.State) { d.reload(f, state) }) }
}

// reload makes a folder's new state live, if it is sound.
func (d *Daemon) reload(f *followed, state watch.State) {
	d.reloading.Lock()
	defer d.reloading.Unlock()
	if f.latest.Same(load.Reading(state)) { // the daemon's own edit, which the watcher has now seen too
		return
	}
	start := time.Now()
	f.latest = load.Reading(state)
	policy, status := d.layers.Load(d.managed.latest, d.user.latest)
	if policy != d.engine.Policy() {
		d.engine.Swap(policy)
		if d.fleet != nil {
			d.fleet.Reloaded()
		}
	}
	d.metrics.reloaded(status.Error == "" && (status.Managed == nil || status.Managed.Error == ""), time.Since(start))
	d.report(&status, start)
	d.keep(f)
}

// keep makes the last good files outlast a restart.
func (d *Daemon) keep(f *followed) {
	f.watcher.InUse(f.LastGood)
	if err := d.layers.Keep(d.store); err != nil {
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
	d.logFindings(status)
	if managed := status.Managed; managed != nil {
		if managed.Error != "" {
			d.log.Error("the managed folder does not load", "serving", managed.Serving, "error", managed.Error)
		}
		d.logFindings(managed)
	}
}

func (d *Daemon) reportProject(project *load.Project) {
	d.log.Info("project compiled", "folder", project.Dir, "trusted", project.Trusted, "policy", project.Policy)
	if project.Error != "" {
		d.log.Error("the project folder does not load", "serving", project.Serving, "error", project.Error)
	}
	d.logFindings(&project.Status)
}

func (d *Daemon) logFindings(status *load.Status) {
	for _, diagnostic := range status.Diagnostics[:min(len(status.Diagnostics), maxLoggedDiagnostics)] {
		if text := diagnostic.Error(); text != status.Error {
			d.log.Warn(text)
		}
	}
	for _, name := range status.Empty {
		d.log.Warn("an empty file keeps its previous text; to drop that, delete the file", "file", name)
	}
}
