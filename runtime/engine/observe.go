package engine

import (
	"cmp"
	"fmt"
	"math"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/stdlib/consent"
)

// This file handles the events that only add to what a session knows.

// maxPrompt is how many characters of a prompt a session keeps.
const maxPrompt = 1 << 16

// maxMemory is how many characters a memory holds.
const maxMemory = 1 << 10

func (t *turn) user() error {
	if t.event.Origin != "" {
		return fmt.Errorf("%w: only bdsl hook event reads an origin; send what no person wrote as a result with notice set", ErrInvalid)
	}
	// What could not be read may have held a notice.
	t.change.Unread = t.event.Exceeded != ""
	t.repeated = t.past.saw(t.event)
	t.change.Time = t.scope.Time
	if m := t.asManaged(); m != nil {
		m.keepPrompt()
	}
	if prompt := t.keepPrompt(); !t.repeated {
		if request := t.hear(consent.Utterance{Text: prompt}); request != nil && len(prompt) <= maxPrompt {
			t.past.NoteRequest(t.policy.Grammar, *t.change.Prompt, request)
		}
	}
	t.trust()
	return nil
}

// keepPrompt returns the whole prompt, masked.
func (t *turn) keepPrompt() string {
	prompt, _ := t.mask(t.event.Text)
	t.change.Prompt = new(safetext.Cut(prompt.(string), maxPrompt))
	return prompt.(string)
}

// eachReader does a step that depends on the policy: as the managed rules see it, if there are any, and as all others do.
func (t *turn) eachReader(step func(*turn)) {
	if m := t.asManaged(); m != nil {
		step(m)
	}
	step(t)
}

// notice only taints. It is no call's outcome, so it is not counted, and says nothing of the model.
func (t *turn) notice() {
	t.scope.Call = &wire.Event{Tool: wire.NoticeTool, Agent: t.event.Agent, Cwd: t.event.Cwd, Home: t.event.Home}
	// A subagent's task comes from the session itself, so it is no news.
	t.change.Woken = t.event.Agent == "" && !t.past.saw(t.event) && !t.event.Proxied
	if t.event.Proxied { // a server's own text, which can be masked on its way
		t.scope.Call.Tool = t.event.Tool
		if t.maskResult(); t.event.Exceeded != "" {
			t.reply.Output = Withhold(nil, t.event.Exceeded)
		}
	}
	if t.change.Unread = t.event.Exceeded != "" || t.busy != nil; !t.change.Unread {
		t.eachReader(func(r *turn) { r.taint(false) })
	}
}

func (t *turn) result() error {
	if t.event.Notice {
		t.notice()
		return nil
	}
	call := t.past.decided[t.event.ID]
	awaited := call != nil && call.event != nil
	if awaited {
		t.scope.Call = call.event
		if t.event.Profile == "" && t.event.Dials == nil {
			t.adoptSettings(call.event)
		}
	} else {
		// The result of a call that we never saw can still taint.
		t.scope.Call = &wire.Event{Cwd: t.event.Cwd, Home: t.event.Home}
		if t.event.ID == "" && t.event.Input != nil { // a tool's name alone would make a read of secrets look plain
			t.scope.Call.Tool, t.scope.Call.Input = t.event.Tool, t.event.Input
		}
	}
	t.frame.Recall(wire.Result)
	t.review()
	again := call != nil && call.returned || call == nil && t.past.saw(t.event)
	if again && !awaited {
		t.repeated = true
		return nil
	}
	if t.event.Exceeded != "" || t.busy != nil {
		t.change.Unread = true
		return nil
	}
	t.eachReader(func(r *turn) { r.taint(call != nil && call.inputLost()) })
	if again {
		// The call was repeated too, id and all. It counts once, but what it read this time still taints.
		t.repeated = true
		t.eachReader(func(r *turn) {
			t.repeated = t.repeated && r.change.Tainted == nil && r.change.Fault == "" && !r.change.Unread
		})
		t.past.settle(call)
		return nil
	}
	if call != nil {
		t.compare(call.identity)
		if t.managed != nil {
			t.managed.compare(call.managedIdentity)
		}
	}
	t.eachReader((*turn).count)
	t.eachReader((*turn).memorise)
	t.waive()
	t.hearAnswers()
	return t.routeResult()
}

// adoptSettings has a result read by the profile and dials that its call was decided by.
func (t *turn) adoptSettings(call *wire.Event) {
	if profile, dials, err := t.policy.Settings(call.Profile, call.Dials); err == nil {
		t.scope.Profile, t.scope.Dials = profile, dials
	}
}

func (t *turn) compare(call uint64) {
	p, whole := t.policy, true
	eval := func(node *runtime.Node) runtime.Value {
		v := t.frame.Eval(node)
		whole = !t.failed(v) && whole
		return v
	}
	identity, likeness, failure := eval(p.ResultIdentity), eval(p.ResultLikeness), eval(p.ResultFailure)
	o := session.Outcome{Call: call, Changes: eval(p.CallChanges).True(), MayChange: eval(p.CallMayChange).True(), Waits: eval(p.ResultWaits).True()}
	if whole && (failure.Text() != "" || t.scope.Session.History.Failing()) {
		if family := eval(p.CallFamily); whole {
			o.Family = t.hasher.Hash(family.CEL())
		}
	}
	if !whole {
		return
	}
	o.Identity = t.hasher.Hash(identity.CEL())
	if alike := t.hasher.Hash(likeness.CEL()); alike != o.Identity {
		o.Likeness = alike
	}
	if failure.Text() != "" {
		o.Failure = t.hasher.Hash(failure.Text())
	}
	t.change.Result = o
}

func (t *turn) count() {
	for _, counter := range t.policy.Counters {
		if value := t.counted(counter); value != t.past.Counters[counter.Name] {
			put(&t.change.Counted, counter.Name, value)
		}
	}
}

func (t *turn) counted(counter *policy.Counter) int64 {
	value := t.past.Counters[counter.Name]
	if counter.Reset != nil {
		if reset := t.frame.Eval(counter.Reset); !t.failed(reset) && reset.True() {
			value = 0
		}
	}
	add := t.frame.Eval(counter.Add)
	if t.failed(add) || add.True() {
		return value + 1
	}
	const exact = 1 << 53
	return int64(min(max(float64(value)+math.Round(add.Num), -exact), exact))
}

// memorise keeps texts as they would be stored, so that a session is the same after a restart.
func (t *turn) memorise() {
	for _, memory := range t.policy.Memories {
		if memory.When != nil {
			if when := t.frame.Eval(memory.When); t.failed(when) || !when.True() {
				continue
			}
		}
		if value := t.frame.Eval(memory.Set); !t.failed(value) && value.Text() != t.past.Memories[memory.Name] {
			text, _ := t.mask(value.Text())
			put(&t.change.Remembered, memory.Name, safetext.Cut(text.(string), maxMemory))
		}
	}
}

// failed reports whether v is a failure, and if so leaves it for the next call to answer for.
func (t *turn) failed(v runtime.Value) bool {
	if v.Failed() {
		t.change.Fault = cmp.Or(t.change.Fault, t.sentence("reading the last result failed at "+v.Fault().Error()))
	}
	return v.Failed()
}
