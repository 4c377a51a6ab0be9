package hosts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/claudecode"
	"github.com/bdsl-lang/bdsl/hosts/cursor"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/skim"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// Answer translates what a host gave its hook, has it decided, and returns what the hook is to print as JSON.
//
// What a host makes of a crash is its own affair, so after one the event is answered as one that cannot be read: a call
// gets an ask, and a result is withheld. Each try is given less, from the whole result, whose shape a host may insist on,
// to nothing, which stands for a call.
func Answer(r *relay.Relay, input []byte) (output any, err error) {
	if output, err = translate(r, input); !errors.Is(err, errCrashed) {
		return output, err
	}
	r.Crashed(err)
	for _, part := range [][]byte{input, skim.Scalars(bytes.NewReader(input)), nil} {
		if output, err = translate(r, part); !errors.Is(err, errCrashed) {
			break
		}
	}
	return output, err
}

var errCrashed = errors.New("translating it crashed")

func translate(r *relay.Relay, input []byte) (_ any, err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("%w: %v", errCrashed, crash)
		}
	}()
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
