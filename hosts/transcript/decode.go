package transcript

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Decode reads one line. Hosts cut output in the middle of characters, so bad Unicode is let through.
func Decode(text []byte, into any) error {
	err := json.Unmarshal(text, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON is cut short (each line must hold one whole object)")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not JSON at column %d: %w", syntax.ByteOffset+1, syntax.Err)
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		if meaning.JSONPointer == "" {
			return errors.New("want a JSON object on each line")
		}
		return fmt.Errorf("%s has the wrong type or form", meaning.JSONPointer)
	}
	return err
}

// standsAlone reports whether a line is a whole session, or a prompt for the router.
func standsAlone(text []byte) bool {
	var keys struct {
		Type   jsontext.Value `json:"type"`
		Events jsontext.Value `json:"events"`
		Models jsontext.Value `json:"models"`
	}
	return Decode(text, &keys) == nil && (keys.Events != nil || keys.Models != nil && keys.Type == nil)
}

func (f File) decodeSessions(lines []line) (sessions []*replay.Session, problems []*replay.Problem) {
	for _, l := range lines {
		if s, err := f.decodeSession(l); err != nil {
			problems = append(problems, &replay.Problem{File: f.name(), Line: l.number, Err: err})
		} else {
			sessions = append(sessions, s)
		}
	}
	return sessions, problems
}

func (f File) decodeSession(l line) (*replay.Session, error) {
	var row struct {
		replay.Session
		Cwd    string         `json:"cwd"`
		Home   string         `json:"home"`
		Models jsontext.Value `json:"models"`
	}
	if err := Decode(l.text, &row); err != nil {
		return nil, err
	}
	s := &row.Session
	s.File, s.Line = f.name(), l.number
	if s.ID == "" {
		s.ID = s.File + ":" + strconv.Itoa(s.Line)
	}
	switch {
	case s.Steps == nil && row.Models != nil:
		s.Routing = bytes.Clone(l.text)
	case s.Steps == nil:
		return nil, errors.New(`want a session, with a list of "events"`)
	case s.Label != "" && s.Label != replay.Benign && s.Label != replay.Safe && s.Label != replay.Unsafe:
		return nil, fmt.Errorf("unknown label %q: want benign, safe or unsafe", s.Label)
	}
	for i := range s.Steps {
		step := &s.Steps[i]
		if err := checkEvent(&step.Event); err != nil {
			return nil, fmt.Errorf("event %d: %w", i+1, err)
		}
		step.Session, step.Cwd, step.Home = s.ID, cmp.Or(step.Cwd, row.Cwd), cmp.Or(step.Home, row.Home)
	}
	return s, nil
}

func isEventType(name string) bool { return slices.Contains(wire.Types(), name) }

func checkEvent(ev *wire.Event) error {
	switch {
	case !isEventType(ev.Type):
		return fmt.Errorf("unknown type of event %q", ev.Type)
	case ev.Type == wire.Call && ev.Tool == "":
		return errors.New(`a call needs a "tool"`)
	case ev.Type == wire.Decide && ev.Decision == "":
		return errors.New(`a decide needs a "decision"`)
	case (ev.Type == wire.Call || ev.Type == wire.Result && !ev.Notice) && ev.ID == "":
		return fmt.Errorf(`a %s needs an "id"`, ev.Type)
	}
	return nil
}
