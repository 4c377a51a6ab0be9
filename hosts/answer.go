package hosts

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/claudecode"
	"github.com/bdsl-lang/bdsl/hosts/cursor"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// Answer translates what a host gave its hook, has it decided, and returns what the hook is to print as JSON.
func Answer(r *relay.Relay, input []byte) (output any, err error) {
	// What a host makes of a crash is its own affair, so the event is answered as one that cannot be read.
	defer func() {
		if crash := recover(); crash != nil {
			r.Misread(fmt.Errorf("translating it crashed: %v", crash))
			output, err = translate(r, nil)
		}
	}()
	return translate(r, input)
}

func translate(r *relay.Relay, input []byte) (any, error) {
	if r.Masks = transcript.Masks(Formats(), r.Host); r.Format == "event" {
		return answerEvent(r, input), nil
	}
	if r.Format == claudecode.Name && cursor.Wrote(input) {
		return cursor.Answer(r, input), nil // it runs Claude Code's hooks too
	}
	for _, h := range all {
		if h.name == r.Format && h.answer != nil {
			return h.answer(r, input), nil
		}
	}
	return nil, fmt.Errorf("%w: no hook has the format %q", engine.ErrUnknownID, r.Format)
}

// answerEvent is for the adapters that do their own translating.
func answerEvent(r *relay.Relay, input []byte) any {
	var event struct {
		wire.Event
		Input   json.RawMessage `json:"input"`
		Output  json.RawMessage `json:"output"`
		Connect bool            `json:"connect"`
	}
	r.Decode(input, &event)
	if !slices.Contains(wire.Types(), event.Type) {
		r.Misread(fmt.Errorf("its type is none of %s", strings.Join(wire.Types(), ", ")))
		event.Type = wire.Call // it may have been
	}
	event.Event.Input, event.Event.Output = event.Input, event.Output
	answer := struct {
		relay.Reply
		Warning    string            `json:"warning,omitempty"`
		Connection *relay.Connection `json:"connection,omitempty"`
	}{Reply: r.Send(&event.Event)}
	if answer.Warning = r.Warning(); event.Connect {
		answer.Connection = r.Connection()
	}
	return answer
}
