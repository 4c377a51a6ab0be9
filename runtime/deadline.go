package runtime

import (
	"context"
	"errors"
	"time"
)

// ErrLate is the failure of whatever was under way when an event's time ran out.
var ErrLate = errors.New("this takes too long, and is past the time limit")

// Work is an estimate of what a step costs, in about nanoseconds. It depends on the step's arguments alone.
type Work int64

const (
	// The clock is read once in this much work, so a quick event sets no timer and seldom reads it.
	stride Work = 16 << 10

	// Long is the work of a step that may outlast the deadline by itself, and is therefore given to [Await].
	Long Work = 1 << 20

	// A context that is done still leaves this much, which is enough for an ordinary event's own verdict.
	courtesy Work = 1 << 20

	// Each of the first few steps that run out leaves a share of the time to those after it, and
	// later ones leave a little work. So a slow rule cannot hide a quick one that is stricter.
	overtimes          = 8
	overtimeShare      = 10
	lastGasp      Work = 2 * stride

	// Estimates are rough, so work is only refused at this many times what the clock would allow.
	slack = 2
	// Where work is counted, the clock is this many times more patient: it only catches what was underestimated.
	backstop = 60
)

// A Deadline bounds the handling of one event, which may span several frames.
// Steps report their work to it before they do it. A nil Deadline never runs out.
type Deadline struct {
	ctx     context.Context
	limit   Limit
	allowed time.Duration // zero until the limit is first asked
	counted bool

	unseen Work      // since the clock was last read
	spent  Work      // since the start, or the latest overtime
	budget Work      // what may be spent, if counted
	ends   time.Time // zero until the clock is first read
	misses int
}

// A Limit says how long an event may take. That may be work to find out, so a quick event never asks.
type Limit interface{ Allowed() time.Duration }

// Fixed is a limit that is known beforehand.
type Fixed time.Duration

// Allowed implements [Limit].
func (f Fixed) Allowed() time.Duration { return time.Duration(f) }

// NewDeadline returns a deadline that runs out at the limit, or when ctx is done.
// If counted, it goes by the work reported, and so runs out at the same step however busy the machine is.
func NewDeadline(ctx context.Context, limit Limit, counted bool) Deadline {
	return Deadline{ctx: ctx, limit: limit, counted: counted}
}

func (d *Deadline) allowance() time.Duration {
	if d.allowed == 0 {
		d.allowed = d.limit.Allowed()
		d.budget = slack * Work(d.allowed)
	}
	return d.allowed
}

// Context returns the context of whoever waits for the event.
func (d *Deadline) Context() context.Context { return d.ctx }

// Misses returns how many steps have run out of time.
func (d *Deadline) Misses() int {
	if d == nil {
		return 0
	}
	return d.misses
}

// Spend reports the work of a step. If it returns [ErrLate], the step must fail without doing it.
func (d *Deadline) Spend(work Work) error {
	if d == nil {
		return nil
	}
	if d.unseen += work; d.unseen < stride {
		return nil
	}
	return d.look()
}

func (d *Deadline) look() error {
	work := d.unseen
	d.unseen = 0
	if work > slack*Work(d.allowance()) {
		d.misses++ // it is not begun, and so takes no time from the rest
		return ErrLate
	}
	d.spent += work
	if d.counted && d.spent > d.budget || d.remaining() <= 0 || d.spent > courtesy && d.ctx.Err() != nil {
		return d.miss()
	}
	return nil
}

func (d *Deadline) remaining() time.Duration {
	if d.ends.IsZero() {
		d.ends = time.Now().Add(d.patience(d.allowance()))
	}
	return time.Until(d.ends)
}

func (d *Deadline) patience(allowed time.Duration) time.Duration {
	if d.counted {
		return backstop * allowed
	}
	return allowed
}

func (d *Deadline) miss() error {
	d.unseen = -lastGasp
	if d.misses++; d.misses <= overtimes {
		share := d.allowance() / overtimeShare
		d.spent, d.budget, d.ends = 0, slack*Work(share), time.Now().Add(d.patience(share))
	}
	return ErrLate
}

// Excuse takes off the clock a wait that had a timeout of its own.
func (d *Deadline) Excuse(waited time.Duration) {
	if !d.ends.IsZero() {
		d.ends = d.ends.Add(waited)
	}
}

// Remaining returns a context that ends when the time does, for a step that waits. Call done after the step.
func (d *Deadline) Remaining() (_ context.Context, done func()) {
	ctx, cancel := context.WithTimeout(d.ctx, d.remaining())
	return ctx, func() {
		if ctx.Err() != nil {
			_ = d.miss()
		}
		cancel()
	}
}

// Take receives from ready, and reports false if that takes more than the time left and extra.
func (d *Deadline) Take(ready <-chan struct{}, extra time.Duration) bool {
	select {
	case <-ready:
		return true
	default:
	}
	timer := time.NewTimer(d.remaining() + extra)
	defer timer.Stop()
	select {
	case <-ready:
		return true
	case <-timer.C:
	case <-d.ctx.Done():
	}
	_ = d.miss()
	return false
}

// Await runs a step that cannot be interrupted, and returns [ErrLate] if time runs out first.
// The step then goes on to its end unobserved, so it must change nothing, and read nothing that changes.
func Await[T any](d *Deadline, work Work, step func() T) (none T, _ error) {
	if err := d.Spend(work); err != nil {
		return none, err
	}
	if d == nil || work < Long {
		return step(), nil
	}
	var result T
	var panicked any
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { panicked = recover() }()
		result = step()
	}()
	if !d.Take(done, 0) {
		return none, ErrLate
	}
	if panicked != nil {
		panic(panicked)
	}
	return result, nil
}
