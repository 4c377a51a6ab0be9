package hosts

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/hosts/hook"
	"github.com/bdsl-lang/bdsl/hosts/hook/pipe"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store/local"
)

// Ask is one run of the hook, for a process that stays.
func Ask(options pipe.Options, input []byte) ([]byte, error) {
	text, unanswered := hook.Send(pipe.NewRequest(options, input))
	if unanswered == nil {
		return text, nil
	}
	output, err := StandIn(unanswered)
	if err != nil {
		return nil, err
	}
	return wirejson.Marshal(output)
}

// StandIn is the last resort for a hook that no daemon answered: it decides in this process, by the hook's deadline.
func StandIn(request *hook.Request) (any, error) {
	ctx, cancel := context.WithDeadline(context.Background(), request.Deadline)
	defer cancel()
	s := &standIn{ctx: ctx}
	s.open = sync.OnceValue(func() *local.Engine {
		layers := load.New(request.PolicyDir(), request.State)
		managed, trusted := settings.ManagedDir(request.State)
		layers.Managed.Dir, layers.Managed.Untrusted = managed, !trusted
		return local.Open(local.Options{
			PolicyDir: request.PolicyDir(), StateDir: request.State, Layers: layers,
			OmitInputs: request.BadSettings != nil || settings.OmitsInputs(request.ServeFlags()),
		})
	})
	r := relay.New(request.Hook, request.State, s, Governed())
	r.Remark = "(Decided in-process: the daemon was unavailable.)"
	switch {
	case errors.Is(request.Outage, hook.ErrUnvouched):
		r.Tell(relay.Outage, fmt.Sprintf("%v (%s), so calls are decided in-process, which is slower; if it is yours, give the hook --policy, or run bdsl serve", request.Outage, request.Config))
	case errors.Is(request.Outage, hook.ErrOtherFolder):
		r.Tell(relay.OtherFolder, fmt.Sprintf("%v, so calls are decided in-process, which is slower; stop it, or give it another --state", request.Outage))
	default:
		r.Tell(relay.Outage, fmt.Sprintf("the daemon is unavailable (%v), so calls are decided in-process, which is slower; run bdsl doctor", cause(request.Outage)))
	}
	if notice, err := within(s, func(e *local.Engine) (string, error) { return e.Status.Warning(), nil }); err == nil {
		r.Tell(relay.PolicyFault, notice)
	}
	output, err := Answer(r, request.Input)
	_, _ = within(s, func(e *local.Engine) (any, error) { e.Close(); return nil, nil })
	return output, err
}

// cause drops the system's own words for a missing daemon, which vary from one hook to the next.
func cause(outage error) error {
	if errors.Is(outage, reach.ErrNoDaemon) {
		return errors.New("none is running")
	}
	return outage
}

type standIn struct {
	ctx  context.Context
	open func() *local.Engine
}

func (s *standIn) Handle(event *wire.Event) (wire.Reply, error) {
	own := *event // it may outlast this call
	return within(s, func(e *local.Engine) (wire.Reply, error) { return e.HandleContext(s.ctx, &own) })
}

func (s *standIn) Rank(event *wire.Event, inputs []any) ([]engine.Ranked, error) {
	return within(s, func(e *local.Engine) ([]engine.Ranked, error) { return e.Rank(event, inputs) })
}

func (s *standIn) ProjectAt(where engine.Whereabouts) *load.Project {
	project, _ := within(s, func(e *local.Engine) (*load.Project, error) { return e.Layers.ProjectAt(where), nil })
	return project
}

// within turns a stall or a panic into an error, since either would otherwise let the call through.
func within[T any](s *standIn, use func(*local.Engine) (T, error)) (none T, _ error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if crash := recover(); crash != nil {
				done <- outcome{err: fmt.Errorf("the daemon was unavailable, and deciding in-process crashed: %v", crash)}
			}
		}()
		value, err := use(s.open())
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-s.ctx.Done():
		return none, errors.New("the daemon was unavailable, and deciding in-process took too long")
	}
}
