package engine

import (
	"context"
	"errors"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// An event has this long, apart from the time that its judges take.
const (
	timePerEvent = time.Second
	timePerMiB   = time.Second / 2
)

var (
	errGivenUp = errors.New("the time allowed for a verdict ran out")
	errBusy    = errors.New("an earlier event of this session is taking too long")
)

func (e *Engine) newDeadline(ctx context.Context, event *wire.Event) runtime.Deadline {
	return runtime.NewDeadline(ctx, bySize{event}, e.options.Frozen || e.options.Repeatable)
}

// bySize gives a larger event more time.
type bySize struct{ *wire.Event }

func (e bySize) Allowed() time.Duration {
	size := sizeOf(e.Input) + sizeOf(e.Output) + len(e.Text) + len(e.Prompt)
	return timePerEvent + timePerMiB*time.Duration(size)>>20
}

// late reports whether any of the turn has run out of time.
func (t *turn) late() bool { return t.frame.Deadline.Misses() > 0 }

// enter locks the event's session. If that cannot be done in time, what must not be lost is handled without it.
func (t *turn) enter() error {
	c, err := t.sessions.acquire(t.event.Session)
	if err != nil {
		return err
	}
	if t.wait(c) {
		if err = t.sessions.prepare(c); err == nil {
			t.past = c
		}
		return err
	}
	t.busy = c
	switch t.event.Type {
	case wire.Call, wire.Result, wire.User:
		t.past = &conversation{}
		t.past.Fault = errBusy.Error()
		return nil
	}
	return errBusy
}

// wait locks a session, unless time runs out first. The event ahead may be waiting for its judges.
func (t *turn) wait(c *conversation) bool { return t.deadline.Take(c.free, t.judgesTimeout()) }

// read applies a function that parses or searches so many bytes, unless time runs out first.
// It may outlive the turn, and must be given all that it uses.
func read[With, In, Out any](t *turn, bytes int, function func(With, In) Out, with With, in In) (out Out, err error) {
	work := cellib.ReadingWork(bytes)
	if work >= runtime.Long {
		return runtime.Await(t.frame.Deadline, work, func() Out { return function(with, in) })
	}
	// It is too quick to be worth failing: an ask that names its place still needs its reason masked and its record.
	return function(with, in), nil
}
