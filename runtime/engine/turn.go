package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/runtime/world"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
)

// A turn is the handling of one event.
type turn struct {
	*Engine
	policy *policy.Policy
	fitted *beliefs
	event  *wire.Event
	past   *conversation // locked for the turn; nil for a named decision outside any session
	scope  cellib.Scope
	frame  *runtime.Frame
	facts  world.Facts

	deadline runtime.Deadline
	// busy is the event's session if another event held it past the deadline. Then past is an empty stand-in.
	busy *conversation

	matches   [2]policy.Match // room for a trace
	weighed   []policy.Match  // the rules whose risks went into the verdict
	approved  approval
	precedent bool // an answer in this project is about one of the call's shapes

	maskedProject string // see project

	// unusable is what is wrong with the event's profile or dials.
	unusable error

	knowing    *secrets.Masker  // see masker
	found      []secrets.Secret // see secrets
	foundIn    *wire.Event
	unsearched bool // time ran out before the event's secrets were known

	inner    []*turn // those of the policy's bounds
	managed  *turn   // the first of them in which the managed rules read the event
	enforced bool

	shadows bool   // a rule in shadow bears on the event
	saves   bool   // a rule would have files saved
	unsaved string // why that failed

	reply     wire.Reply
	change    change
	standing  []Evidence // of what was said before about an answer's verdict
	withdrawn []Evidence // what change.Taught replaces
	repeated  bool       // the event has been seen before, and changes nothing
}

var turns = sync.Pool{New: func() any { return new(turn) }}

// noSession is the past of an event that has none. Nothing is applied to it.
var noSession session.State

func (e *Engine) newTurn(event *wire.Event) *turn {
	t := turns.Get().(*turn)
	t.Engine, t.event = e, event
	s := &t.scope
	s.Event, s.Call, s.Time, s.Session = event, event, event.Time, &noSession
	s.Facts, t.facts.Supplied = &t.facts, event.World
	t.bind(e.live.Load())
	t.frame.Deadline = nil
	return t
}

// bind gives the turn its policy, and a frame of it.
func (t *turn) bind(fitted *beliefs) {
	t.policy, t.fitted = fitted.policy, fitted
	s := &t.scope
	s.Governor, s.Beliefs, s.Hasher, s.Scanner = &t.options.Governor, fitted, t.hasher, t.scanner
	s.Secrets, s.Masking, s.Grammar = t.policy.Secrets, t, t.policy.Grammar
	s.Client, s.Deadline = cmp.Or(t.event.Client, t.options.Client), &t.deadline
	if s.Profile, s.Dials, t.unusable = t.policy.Settings(t.event.Profile, t.event.Dials); t.unusable != nil {
		s.Profile, s.Dials, _ = t.policy.Settings("", nil)
	}
	t.frame = t.policy.Graph.Frame(s)
	t.frame.Deadline = &t.deadline
}

func (t *turn) release() {
	if t.busy != nil {
		t.sessions.leave(t.busy)
	} else if t.past != nil {
		t.sessions.close(t.past)
	}
	late := t.late()
	t.frame.Release()
	for _, inner := range t.inner {
		inner.frame.Release()
	}
	if !late { // or an abandoned step may still be reading its scope
		*t = turn{}
		turns.Put(t)
	}
}

func (t *turn) handle(inspect func(*turn) error) error {
	if err := t.join(); err != nil {
		return err
	}
	t.enterProject()
	t.prepareJudges()
	if err := t.dispatch(); err != nil {
		return err
	}
	t.enforce()
	t.save()
	t.blockUnasked()
	t.tryShadows()
	t.noteShapes()
	t.change.Held = t.event.CannotAsk && t.reply.Action == wire.Ask && !t.event.Shadow
	if inspect != nil {
		if err := inspect(t); err != nil {
			return err
		}
	}
	if t.repeated {
		return nil
	}
	return t.commit()
}

func (t *turn) dispatch() error {
	if t.event.Withdraw && (t.event.Type == wire.Answer || t.event.Type == wire.Allow) {
		return t.withdraw()
	}
	switch t.event.Type {
	case wire.Call:
		return t.call()
	case wire.Decide:
		return t.named()
	case wire.Result:
		return t.result()
	case wire.User:
		return t.user()
	case wire.Answer:
		return t.answer()
	case wire.Allow:
		return t.allow()
	case wire.Route:
		return t.route()
	case wire.Outcome:
		return t.outcome()
	case wire.Usage:
		return t.usage()
	case wire.End:
		return nil
	}
	return fmt.Errorf("%w: unknown type %q; the types are user, call, result, answer, allow, route, outcome, usage, decide and end", ErrInvalid, t.event.Type)
}

// join finds the event's session.
func (t *turn) join() error {
	if t.event.Type == wire.Decide && t.event.Session == "" && t.event.ID == "" {
		if t.recording() {
			// It is its own session, which is not worth memory unless feedback comes.
			t.reply.ID = newID()
			t.rename(t.reply.ID, t.reply.ID)
		}
		return nil
	}
	name, id := t.event.Session, t.event.ID
	if t.event.Type == wire.Decide || t.event.Type == wire.Answer {
		name = cmp.Or(name, id)
	}
	if name == "" && t.event.Type != wire.Call {
		return fmt.Errorf("%w: it needs a type and a session", ErrInvalid)
	}
	if id == "" && t.event.Type == wire.Call && t.recording() {
		id = newID() // so that it can be given feedback
	}
	t.rename(t.storableID(cmp.Or(name, "unnamed")), t.storableID(id))
	if err := t.enter(); err != nil {
		return err
	}
	if err := t.inherit(); err != nil {
		return err
	}
	t.scope.Session, t.scope.Refusals = &t.past.State, t.past.refused
	if t.precedents.used.Load() {
		t.scope.Answers = answersTo{t}
	}
	t.findCall()
	if err := t.past.bringBack(t.event.ID, 0); err != nil {
		return unreadPast(err)
	}
	t.past.noteLoss(t.event)
	if t.scope.Time.IsZero() && !t.options.Frozen {
		t.scope.Time = time.Now()
	}
	if t.event.AfterCompaction {
		// This very call comes after it, so it cannot wait for the commit. Doing it twice is harmless.
		t.change.Compacted = true
		t.past.Apply(&t.change.Change)
	}
	if t.event.Cwd != t.past.Cwd {
		t.change.Cwd = t.storable(t.event.Cwd)
	}
	if t.event.Root != t.past.Root {
		t.change.Root = t.storable(t.event.Root)
	}
	if t.event.Home != t.past.Home {
		t.change.Home = t.storable(t.event.Home)
	}
	return nil
}

// newID starts with the time, so that the journal's index grows at its end.
func newID() string {
	return strconv.FormatInt(time.Now().UnixMicro(), 36) + strconv.FormatUint(uint64(rand.Uint32()), 36)
}

func (t *turn) rename(session, id string) {
	if t.event.Session != session || t.event.ID != id {
		renamed := *t.event
		renamed.Session, renamed.ID = session, id
		t.event, t.scope.Event, t.scope.Call = &renamed, &renamed, &renamed
	}
}

// commit stores the turn, and then lets it take effect.
func (t *turn) commit() error {
	if t.options.Frozen {
		t.change.Taught, t.withdrawn = nil, nil
	}
	if t.recording() {
		if err := t.record(); err != nil {
			return err
		}
	}
	if t.busy != nil {
		t.sessions.postpone(t.busy, postponed{*t.event, t.reply, t.change, t.past.unsaved})
	} else if t.past != nil {
		t.past.apply(t.event, &t.reply, &t.change)
		t.sessions.checkpointIfDue(t.past)
	}
	if learned := t.lessons(); learned != nil {
		if t.notebook != nil {
			t.notebook.write(t.change.Taught)
		}
		t.Learn(learned)
	}
	return nil
}

// refuse answers an event that could not be handled. A call must get a verdict, since a host
// that is given an error lets the call run.
func (t *turn) refuse(err error) error {
	if t.event.Type != wire.Call {
		if message, masked := t.masker().Mask(err.Error()); masked {
			err = maskedError{message, err}
		}
		return err
	}
	t.reply.Policy = t.policy.Hash
	t.doubt(t.policy.ToolCall, err)
	t.enforce()
	t.blockUnasked()
	if t.past != nil {
		// The user may let it run, and then its result must be read as this call's.
		t.past.remember(&t.past.decided, t.event, &t.reply, &change{})
	}
	return nil
}

type maskedError struct {
	message string
	cause   error
}

func (e maskedError) Error() string        { return e.message }
func (e maskedError) Is(target error) bool { return errors.Is(e.cause, target) }
