// Package engine runs a compiled policy on events. The daemon, decide, replay and a policy's
// own tests all go through the one [Engine].
//
// An event is handled in a turn (turn.go): the graph is evaluated against the session as it was,
// the result is a reply and a change, the journal stores them, and only then is the change applied.
package engine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/stdlib/taint"
)

// The ways in which an event can be refused. A call never is: it gets an ask instead.
var (
	ErrInvalid   = errors.New("invalid event")
	ErrUnknownID = errors.New("not found")
	ErrNotKept   = errors.New("the evidence could not be stored")
)

type (
	// A Governor is where the daemon lives, so that a policy can guard it.
	Governor = cellib.Governor
	// Marks are the labels of a recorded call.
	Marks = cellib.Marks
)

// Options set an engine up. The zero value gives one that keeps everything in memory.
type Options struct {
	Journal    Journal
	Archive    Archive // has all that is learned; by default the engine keeps one in memory
	Saver      Saver
	Key        []byte // for the hashes that sessions keep; by default random
	Governor   Governor
	Projects   Projects     // may be nil
	Client     *wire.Client // for events that name none, where all come from this process
	OmitInputs bool         // keeps prompts and inputs out of records
	Frozen     bool         // for recorded sessions: nothing is learned, the clock is not read, and it is Offline
	Offline    bool         // no judge is called, and no file saved
	AskJudges  bool         // though it is Frozen
	Repeatable bool         // deadlines count work and not time, as they do if it is Frozen

	// Observe is shown each record after the journal. It must be quick and change nothing.
	Observe func(*Record)
	// Warn is given each warning of [Engine.SetAside] when it first applies.
	Warn func(string)
}

// An Engine decides events by one policy at a time. It is safe for concurrent use.
type Engine struct {
	options  Options
	hasher   cellib.Hasher
	scanner  *taint.Scanner
	sessions sessions

	// live is read once a turn, so each event is decided by exactly one policy.
	live atomic.Pointer[beliefs]

	learning   sync.Mutex // held to change the evidence, or to fit beliefs to it
	known      knowledge
	unfit      tallies
	notebook   *notebook // nil if the options name an archive
	precedents *precedents
	warned     []string
	projects   map[string]*beliefs // by folder

	rehearsed *Engine // the one whose evidence a rehearsal goes by
}

// New returns an engine that decides by the given policy.
func New(policy *policy.Policy, options Options) *Engine {
	if options.Key == nil {
		options.Key = []byte(rand.Text())
	}
	seed := sha256.Sum256(append([]byte("identity "), options.Key...))
	e := &Engine{
		options: options,
		hasher:  cellib.Hasher(binary.LittleEndian.Uint64(seed[:])),
		scanner: taint.NewScanner(options.Key),
		known:   knowledge{own: tallies{}, archive: options.Archive},

		precedents: &precedents{},
	}
	if e.known.archive == nil {
		e.notebook = &notebook{}
		e.known.archive = e.notebook
	}
	e.sessions.journal = options.Journal
	e.live.Store(newBeliefs(policy, e.known))
	return e
}

// Policy returns the policy in force.
func (e *Engine) Policy() *policy.Policy { return e.live.Load().policy }

// Swap puts another policy in force. Sessions and evidence carry over.
func (e *Engine) Swap(policy *policy.Policy) {
	e.learning.Lock()
	defer e.learning.Unlock()
	e.refit(policy)
}

func (e *Engine) refit(policy *policy.Policy) {
	fresh := newBeliefs(policy, e.known)
	for _, m := range fresh.models {
		for s := range e.unfit.of(m.Name) {
			m.setAside(s, fleetAnswers)
		}
	}
	fresh.warm(e.live.Load())
	e.live.Store(fresh)
	clear(e.projects)
	e.warnOfAside()
}

// Learn adds the user's own evidence, as stored earlier. Negative counts withdraw some.
func (e *Engine) Learn(own []Tally) { e.LearnSums(summed(own)) }

// LearnSums is [Engine.Learn] for more evidence than is worth holding as a list.
func (e *Engine) LearnSums(own Sums) {
	news := own.fitted
	e.learning.Lock()
	defer e.learning.Unlock()
	for about, news := range own.shapes {
		e.precedents.count(about.concern, e.storedHash(about.shape), news)
	}
	for key, counts := range news {
		e.known.own.count(key, counts)
	}
	e.live.Load().learn(news)
	for _, project := range e.projects {
		if !project.borrowed {
			project.learn(news)
		}
	}
	e.warnOfAside()
}

// SetPooled replaces the evidence that comes from other people. What is unfit is never counted, only warned of.
func (e *Engine) SetPooled(others, unfit []Tally) {
	e.learning.Lock()
	defer e.learning.Unlock()
	e.known.pooled, e.unfit = tallied(others), tallied(unfit)
	e.refit(e.Policy())
}

// Handle decides an event. It keeps the event's input until the result arrives, so the caller must not change it.
//
// Every event has a deadline. A call that misses it gets at least an ask. A result leaves its session's
// taint incomplete, and if it could not be masked the reply's Output withholds it.
func (e *Engine) Handle(event *wire.Event) (reply wire.Reply, err error) {
	err = e.run(context.Background(), event, &reply, nil)
	return reply, err
}

// HandleContext is [Engine.Handle] with a deadline that also passes when ctx is done.
func (e *Engine) HandleContext(ctx context.Context, event *wire.Event) (reply wire.Reply, err error) {
	err = e.run(ctx, event, &reply, nil)
	return reply, err
}

// Train is [Engine.Handle] for a recorded event, and also returns what its labels teach each belief.
func (e *Engine) Train(event *wire.Event, marks Marks) (wire.Reply, []Tally, error) {
	var taught []Tally
	var unlabelled error // kept from the turn, which would make a verdict of it
	var reply wire.Reply
	err := e.run(context.Background(), event, &reply, func(t *turn) error {
		taught, unlabelled = t.labelled(marks)
		return nil
	})
	return reply, taught, errors.Join(err, unlabelled)
}

// run handles an event, and shows its turn to inspect before the session changes.
// A reply is large, so it is written once, where the caller wants it.
func (e *Engine) run(ctx context.Context, event *wire.Event, reply *wire.Reply, inspect func(*turn) error) (err error) {
	t := e.newTurn(event)
	t.deadline = e.newDeadline(ctx, event)
	t.frame.Deadline = &t.deadline
	defer t.release()
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("internal error: %v", panicked)
		}
		if err != nil {
			err = t.refuse(err)
		}
		if err == nil {
			*reply = t.reply
		}
	}()
	return t.handle(inspect)
}
