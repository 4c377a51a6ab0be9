// Package legacy speaks the wire of credence-pi, whose clients send features in place of prompts and
// results, and hear verdicts on an event stream. It translates onto the engine and decides nothing.
// It also reads that daemon's files, for `bdsl import`.
package legacy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

type object = map[string]any

// An Event is the body of POST /sensor.
type Event struct {
	Type         string `json:"event_type"`
	ID           string `json:"event_id"`
	Session      string `json:"session_id"`
	InResponseTo string `json:"in_response_to"`

	Features map[string]string `json:"features"`
	Profile  map[string]any    `json:"profile"`
	Call     struct {
		Tool  string `json:"tool_name"`
		Input any    `json:"input"`
	} `json:"proposed_call"`
	Response string `json:"response"`
	Effector string `json:"effector"`
	Outcome  struct {
		Success bool   `json:"success"`
		Error   string `json:"error"`
	} `json:"outcome"`

	Models []model  `json:"models"`
	Tried  []int    `json:"tried"`
	Reward *float64 `json:"reward"`

	Model        string   `json:"model"`
	USD          *float64 `json:"usd"`
	TotalTokens  float64  `json:"total_tokens"`
	InputTokens  float64  `json:"input_tokens"`
	OutputTokens float64  `json:"output_tokens"`
	CacheRead    float64  `json:"cache_read"`
	CacheWrite   float64  `json:"cache_write"`

	// What kept the event from being read whole: a limit, or a field of the wrong type.
	Exceeded  string `json:"-"`
	Malformed error  `json:"-"`
}

// A Server answers the reference's clients.
type Server struct {
	handle  func(*wire.Event) (wire.Reply, error)
	store   *store.Store
	signals signals
	totals  *totals
}

// New returns a server that gives its events to handle. It must be closed before the store is.
func New(handle func(*wire.Event) (wire.Reply, error), s *store.Store) *Server {
	return &Server{handle: handle, store: s, totals: loadTotals(s)}
}

// Close saves the report's totals.
func (s *Server) Close() error { return s.totals.save() }

// Sense handles an event, and returns what its acknowledgement is to say besides.
func (s *Server) Sense(e *Event) (object, error) {
	s.totals.received(e)
	switch e.Type {
	case "tool-proposed":
		return nil, s.proposed(e)
	case "user-responded":
		return nil, s.responded(e)
	case "tool-completed":
		return nil, s.completed(e)
	case "turn-cost":
		return nil, s.cost(e)
	case "route-request":
		s.route(e)
	case "escalate-request":
		return s.escalate(e)
	}
	return nil, nil
}

// refuse answers a call that could not be read, since silence would let it run.
func (s *Server) refuse(e *Event, cause error) {
	s.verdict(e.ID, wire.Reply{Action: wire.Ask, Reason: fmt.Sprintf("This call was not checked: %v.", cause)})
}

// translate gives what all events have. The time is left to the daemon's clock.
func (e *Event) translate(kind string) *wire.Event {
	event := &wire.Event{Type: kind, Session: e.session(), ID: e.ID, Features: e.Features, Secondhand: true, Exceeded: e.Exceeded}
	for _, names := range [...][2]string{
		{"reward", "correct-answer-value"}, {"lambda", "false-block-aversion"}, {"q", "interrupt-cost"}, {"harm", "harm-cost"}, {"w_time", "w-time"},
	} {
		if value := e.Profile[names[0]]; value != nil {
			setDial(event, names[1], value)
		}
	}
	if e.Reward != nil {
		setDial(event, "correct-answer-value", *e.Reward)
	}
	return event
}

func setDial(event *wire.Event, name string, value any) {
	if event.Dials == nil {
		event.Dials = object{}
	}
	event.Dials[name] = value
}

func (e *Event) session() string { return cmp.Or(e.Session, "credence-pi") }

func (s *Server) proposed(e *Event) error {
	if e.Malformed != nil {
		s.refuse(e, e.Malformed)
		return nil
	} else if e.Features == nil && e.Exceeded == "" {
		err := errors.New("tool-proposed needs features")
		s.refuse(e, err)
		return err
	}
	call := e.translate(wire.Call)
	call.Tool, call.Input = e.Call.Tool, e.Call.Input
	reply, err := s.handle(call)
	if err != nil {
		// An error status would make the plugin stop waiting for the signal, and run the call.
		s.refuse(e, err)
	} else {
		s.verdict(e.ID, reply)
	}
	return nil
}

func (s *Server) verdict(id string, reply wire.Reply) {
	s.totals.decided(reply.Action)
	parameters := map[string]object{wire.Proceed: {}, wire.Ask: {"text": reply.Reason}, wire.Block: {"reason": reply.Reason}}
	s.signals.send(id, reply.Action, parameters[reply.Action])
}

func (s *Server) responded(e *Event) error {
	approve := e.Response == "yes"
	if !approve && e.Response != "no" || e.InResponseTo == "" {
		return nil
	}
	// The event names no session.
	call, err := s.store.Latest(store.Filter{ID: e.InResponseTo, Types: []string{wire.Call}})
	if err == nil {
		_, err = s.handle(&wire.Event{Type: wire.Answer, Session: call.Event.Session, ID: call.Event.ID, Approve: &approve})
	}
	if errors.Is(err, store.ErrNoRecord) || errors.Is(err, engine.ErrUnknownID) {
		return nil
	} else if err != nil {
		return err
	}
	if approve {
		s.signals.send(e.InResponseTo, wire.Proceed, object{})
	} else {
		s.totals.denied(call.Event.Tool)
		s.signals.send(e.InResponseTo, wire.Block, object{"reason": "The user said no."})
	}
	return nil
}

// completed cannot be joined to its call, whose id the plugin never sent. It tells only how the session's model is doing.
func (s *Server) completed(e *Event) error {
	// How the plugin and OpenClaw report a call that never ran.
	stopped := []string{"credence-pi: ", "Denied by user", "Approval timed out", "Approval cancelled", "Plugin approval"}
	if slices.ContainsFunc(stopped, func(prefix string) bool { return strings.HasPrefix(e.Outcome.Error, prefix) }) {
		return nil
	}
	result := e.translate(wire.Result)
	result.Error = !e.Outcome.Success
	_, err := s.handle(result)
	return err
}

func (s *Server) cost(e *Event) error {
	usage := e.translate(wire.Usage)
	usage.Model, usage.InputTokens, usage.OutputTokens = e.Model, int(e.InputTokens), int(e.OutputTokens)
	usage.CacheRead, usage.CacheWrite = int(e.CacheRead), int(e.CacheWrite)
	if e.USD != nil {
		usage.USD = *e.USD
	}
	_, err := s.handle(usage)
	return err
}
