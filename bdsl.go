// Package bdsl embeds the policy engine in a Go program: load a policy folder, and hand it events.
//
// An [Engine] keeps its sessions and what it learns in memory. What it has learned can be exported
// and imported. To keep sessions across restarts too, and to follow a folder as it is saved, run the
// daemon, bdsl serve, and send it the same events.
//
// This package is the module's only stable API. The others serve the bdsl command.
package bdsl

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store"
)

type (
	// An Event is one thing that happened in an agent's session, as POST /v1/events takes it.
	// Its Input and Output may be any values that encode as JSON.
	Event = wire.Event
	// A Reply answers an event. Its maps may be shared, and must not be changed.
	Reply = wire.Reply
	// A Candidate is a model that a route event offers.
	Candidate = wire.Candidate
	// A Price is what a candidate charges.
	Price = wire.Price
	// An Explanation is the reasoning behind a reply, as bdsl explain --json prints it. Its Text method gives the text.
	Explanation = explain.Explanation
)

// The verdicts on a call.
const (
	Proceed = wire.Proceed
	Ask     = wire.Ask
	Block   = wire.Block
)

// An Engine decides events by one policy at a time. It is safe for concurrent use.
type Engine struct {
	dir    string
	layers *load.Stack
	engine *engine.Engine
}

// Load compiles the folder dir over the shipped policy and the machine's managed one, and runs its tests.
// With dir "", it loads those alone. An error in the policy prints as its diagnostics.
func Load(dir string) (*Engine, error) {
	e := &Engine{}
	var err error
	if dir != "" {
		if e.dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
	}
	e.layers = load.New(e.dir, "")
	policy, err := e.compile()
	if err != nil {
		return nil, err
	}
	e.engine = engine.New(policy, engine.Options{Governor: engine.Governor{PolicyDir: e.dir, ManagedDir: e.layers.Managed.Dir}, Client: new(caller.ThisClient())})
	return e, nil
}

// Reload loads the folder again, and keeps sessions and what has been learned.
// On an error the policy in force stays.
func (e *Engine) Reload() error {
	policy, err := e.compile()
	if err == nil {
		e.engine.Swap(policy)
	}
	return err
}

func (e *Engine) compile() (*policy.Policy, error) {
	analysis, err := e.layers.Open(e.dir)
	if err != nil {
		return nil, err
	}
	if failures := engine.RunTests(analysis.Policy); failures != nil {
		return nil, failures
	}
	return analysis.Policy, nil
}

// Handle decides an event. A call always gets a verdict, which is at least [Ask] if anything went
// wrong; only other events can be refused with an error. Send an event of type "end" to free a session.
//
// An event has about a second, and more if it is large. A result that misses that deadline leaves its
// session's taint incomplete, and if it could not be masked the reply's Output withholds it.
func (e *Engine) Handle(event *Event) (Reply, error) {
	return e.HandleContext(context.Background(), event)
}

// HandleContext is [Engine.Handle] with a deadline that also passes when ctx is done.
func (e *Engine) HandleContext(ctx context.Context, event *Event) (Reply, error) {
	return e.engine.HandleContext(ctx, decode(event))
}

// Explain shows how a call, a named decision or a route would be decided if it came next in its session: the rules,
// features, beliefs and utilities, and the dials that would change it. It changes nothing, and calls no judge.
func (e *Engine) Explain(event *Event) (*Explanation, error) {
	return explain.InMemory(e.engine, *decode(event))
}

// Export writes all that the engine has learned or imported, in the format of bdsl log --evidence.
func (e *Engine) Export(w io.Writer) error {
	encoder := json.NewEncoder(w)
	for _, evidence := range e.engine.Export() {
		if err := encoder.Encode(evidence); err != nil {
			return err
		}
	}
	return nil
}

// Import reads what [Engine.Export] or bdsl log --evidence wrote, and returns how many pieces of it were new or newer.
// Importing the same twice counts it once. If any line is at fault, nothing is imported.
func (e *Engine) Import(r io.Reader) (int, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return 0, err
	}
	evidence, err := store.ReadExport(text)
	if err != nil {
		return 0, err
	}
	return e.engine.Import(evidence), nil
}

// decode returns the event with its input and output as JSON would give them.
func decode(event *Event) *Event {
	if isDecoded(event.Input) && isDecoded(event.Output) {
		return event
	}
	decoded := *event
	text, err := json.Marshal([]any{event.Input, event.Output})
	var values [2]any
	if err == nil {
		err = json.Unmarshal(text, &values)
	}
	if decoded.Input, decoded.Output = values[0], values[1]; err != nil {
		decoded.Exceeded = "its input or output cannot be written as JSON"
	}
	return &decoded
}

// isDecoded reports whether v holds only what [json.Unmarshal] makes, which is all that a policy can read.
func isDecoded(v any) bool {
	switch v := v.(type) {
	case nil, string, float64, bool:
		return true
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !isDecoded(item) })
	case map[string]any:
		for _, item := range v {
			if !isDecoded(item) {
				return false
			}
		}
		return true
	}
	return false
}
