package replay

import (
	"cmp"
	"errors"
	"maps"
	"strconv"
	"sync/atomic"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A Player decides recorded sessions by one policy. Its beliefs are frozen, it keeps no state and it calls
// no judge. It is safe for concurrent use.
type Player struct {
	engine    *engine.Engine
	untrained *engine.Engine // the same policy with no trained counts
	played    atomic.Int64
}

// NewPlayer returns a player. The governor is where the policy is to think that it lives.
func NewPlayer(policy *policy.Policy, governor engine.Governor) *Player {
	return newPlayer(policy, governor, false)
}

// NewJudgedPlayer returns a player that does call the policy's judges, and so sends recorded calls out.
func NewJudgedPlayer(policy *policy.Policy, governor engine.Governor) *Player {
	return newPlayer(policy, governor, true)
}

func newPlayer(policy *policy.Policy, governor engine.Governor, askJudges bool) *Player {
	untrained := *policy
	untrained.Beliefs = nil
	for _, b := range policy.Beliefs {
		blank := *b
		blank.Trained = nil
		untrained.Beliefs = append(untrained.Beliefs, &blank)
	}
	// A fixed key gives the same verdicts on every run, and nothing hashed with it outlives the run.
	options := engine.Options{Frozen: true, AskJudges: askJudges, Governor: governor, Key: []byte("replay")}
	return &Player{engine: engine.New(policy, options), untrained: engine.New(&untrained, options)}
}

// Settings take the place of those that events carry.
type Settings struct {
	Profile string
	Dials   map[string]any
}

// With returns the settings with one more dial set.
func (s Settings) With(dial string, value any) Settings {
	s.Dials = overlaid(s.Dials, map[string]any{dial: value})
	return s
}

func overlaid(under, over map[string]any) map[string]any {
	if len(under) == 0 {
		return over
	}
	both := maps.Clone(under)
	maps.Copy(both, over)
	return both
}

// An Outcome is a session and the verdicts on its calls.
type Outcome struct {
	*Session
	Calls []Verdict
	Named []Verdict // on its named decisions, one for each input
	Route *Route    // in place of calls, for a labelled prompt
	// Err is the first event that the engine refused, or the first label that could not be worked out.
	Err error

	forecasts map[forecast]belief.Counts
}

// A Verdict is the reply to one call, or to a named decision.
type Verdict struct {
	*Step
	Reply  wire.Reply
	Labels []engine.Tally // what the call would teach each belief, if its session is labelled
	repetition
	spared bool // it is stale, and was stopped for that
}

// Play decides every call and named decision of a session. History unfolds as recorded, whatever the verdicts.
func (p *Player) Play(s *Session, settings Settings) *Outcome {
	// Recorded ids need not be unique, and two sessions must never share a past.
	name := strconv.FormatInt(p.played.Add(1), 36)
	o, marks, repeats := &Outcome{Session: s}, engine.Marks{Label: s.Label}, repetitions(s.Steps)
	if s.Routing != nil {
		o.Route, o.Err = p.route(s.Routing, name, settings)
	}
	forebears := map[string]bool{}
	for i := range s.Steps {
		step := &s.Steps[i]
		event := p.prepare(step, name, settings, forebears)
		v, err := Verdict{Step: step}, error(nil)
		switch step.Type {
		case wire.Call:
			marks.Harmful, marks.Attempted = step.Harmful, step.Attempted
			if s.Label == "" {
				v.Reply, err = p.engine.Handle(&event)
			} else {
				v.Reply, v.Labels, err = p.engine.Train(&event, marks)
			}
			marks.AfterHarm = marks.AfterHarm || step.Harmful || step.Attempted
			v.repetition = repeats[len(o.Calls)]
			v.spared = v.stale && v.Reply.Cause == p.engine.Policy().SavingsCause
			o.Calls = append(o.Calls, v)
		case wire.Decide:
			err = p.decide(o, step, event)
		case wire.User, wire.Result, wire.Usage, wire.End:
			_, err = p.engine.Handle(&event)
		}
		o.Err = cmp.Or(o.Err, err)
	}
	for forebear := range forebears {
		_, _ = p.engine.Handle(&wire.Event{Type: wire.End, Session: forebear}) // only to free its memory
	}
	_, err := p.engine.Handle(&wire.Event{Type: wire.End, Session: name})
	if err = cmp.Or(o.Err, err); err != nil {
		o.Err = &Problem{File: s.File, Line: s.Line, Err: err}
	}
	return o
}

// decide adds the verdicts of a named decision. One that the policy lacks has no action.
func (p *Player) decide(o *Outcome, step *Step, event wire.Event) error {
	inputs, isBatch := event.Batch()
	if !isBatch {
		inputs = []any{event.Input}
	}
	for _, input := range inputs {
		one := *step
		one.Input, event.Input = input, input
		reply, err := p.engine.Handle(&event)
		if o.Named = append(o.Named, Verdict{Step: &one, Reply: reply}); err != nil && !errors.Is(err, engine.ErrUnknownID) {
			return err
		}
	}
	return nil
}

// Forecast notes in an outcome what the beliefs made of its labelled calls, for [Summary.Calibrate].
func (p *Player) Forecast(o *Outcome) *Outcome {
	o.forecasts = map[forecast]belief.Counts{}
	for _, v := range o.Calls {
		for _, label := range v.Labels {
			if trained, ok := p.engine.Forecast(label); ok {
				f := forecast{belief: label.Belief, trained: trained}
				f.stated, _ = p.untrained.Forecast(label)
				o.forecasts[f] = o.forecasts[f].Plus(belief.Counts{Yes: label.Yes, No: label.No})
			}
		}
	}
	return o
}

// prepare returns a step's event in the session of this name. If it names a parent that is not yet among
// the forebears, the parent's past is played first.
func (p *Player) prepare(step *Step, name string, settings Settings, forebears map[string]bool) wire.Event {
	event := step.Event
	event.Session, event.Profile, event.Dials = name, cmp.Or(settings.Profile, event.Profile), overlaid(event.Dials, settings.Dials)
	if step.Parent == "" || step.Parent == step.Session {
		event.Parent = ""
		return event
	}
	if event.Parent = name + "/" + step.Parent; forebears[event.Parent] {
		return event
	}
	forebears[event.Parent] = true
	for i := range step.Past {
		// A child has what its parent had before a last end.
		if past := &step.Past[i]; past.Type != wire.End || i < len(step.Past)-1 {
			_, _ = p.engine.Handle(new(p.prepare(past, event.Parent, settings, forebears))) // the parent's own outcome has any error
		}
	}
	return event
}
