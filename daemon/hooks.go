package daemon

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"time"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// postHook answers a host's own bytes in the host's own terms. After any error, the hook decides in-process.
func (d *Daemon) postHook(r *http.Request) (any, error) {
	growStack()
	hook, err := caller.ReadHook(r.PathValue("format"), r.Header.Get)
	if err != nil {
		return nil, badRequest("only bdsl hook can use this route")
	}
	if hook.Policy != "" && !load.SameFolder(hook.Policy, d.options.PolicyDir) {
		return nil, &requestError{http.StatusConflict, fmt.Sprintf("%s, not %s", d.options.PolicyDir, hook.Policy)}
	}
	input, err := readBody(r, maxSkimmed)
	if err != nil {
		return nil, err
	}
	defer d.takeTurn(len(input))()
	d.collect()
	// After a stall, old requests are still queued. Each has been decided elsewhere, and an old prompt must not come back.
	if time.Now().After(hook.Expires) {
		return nil, &requestError{http.StatusRequestTimeout, "the hook has stopped waiting"}
	}
	hook.Remote = clientOf(r) == nil
	outdated, err := d.giveWay(&hook)
	if err != nil {
		return nil, err
	}
	passing := relay.New(hook, d.options.StateDir, governor{d}, hosts.Governed())
	passing.Tell(relay.Outage, "")
	passing.Tell(relay.PolicyFault, d.folder.Load().Warning())
	if outdated != "" {
		passing.Tell(relay.Outdated, outdated)
	}
	if passing.WantsNoInputs() && !d.options.OmitInputs {
		passing.Tell(relay.KeptInputs, fmt.Sprintf("serve_flags has --no-inputs, but the daemon was started without it, and stores inputs until you stop it (pid %d)", os.Getpid()))
	}
	if serving := d.layers.Managed.Dir; hook.Managed != "" && !load.SameFolder(hook.Managed, serving) {
		passing.Tell(relay.Unmanaged, fmt.Sprintf("BDSL_MANAGED names %s, which is not in force: the daemon's managed folder is %s; "+
			"if it should be, run bdsl install with it set, and stop the daemon (pid %d)", hook.Managed, serving, os.Getpid()))
	}
	return d.twins.answer(hook, input, func() (any, error) { return hosts.Answer(passing, input) })
}

// growStack does at once, and while there are few frames to move, what deciding would do several times over.
// Each hook is a new connection, and so starts on a small stack.
//
//go:noinline
func growStack() {
	var room [24 << 10]byte
	runtime.KeepAlive(&room)
}

type governor struct{ *Daemon }

func (g governor) Rank(event *wire.Event, inputs []any) ([]engine.Ranked, error) {
	return g.engine.Rank(event, inputs)
}

func (g governor) ProjectAt(where engine.Whereabouts) *load.Project { return g.layers.ProjectAt(where) }

// collect takes in what was decided while this daemon did not answer.
func (d *Daemon) collect() {
	if err := d.store.Collect(d.engine.Adopt); err != nil {
		d.log.Error("cannot take in an event that was decided in-process; its session's taint is incomplete", "error", err)
	}
}

// keepCollecting is for the log, and for clients that are not hooks.
func (d *Daemon) keepCollecting(ctx context.Context) {
	for ; ctx.Err() == nil; pause(ctx, pollInterval) {
		d.collect()
	}
}
