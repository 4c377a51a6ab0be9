package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A Route is the router's choice for a labelled prompt.
type Route struct {
	Reply wire.Reply

	attempts map[string]attempt // by model
	labels   []engine.Tally     // what they teach
}

// An attempt is how one model did on a prompt.
type attempt struct {
	Correct *bool   `json:"correct"`
	Cost    float64 `json:"cost"` // 0 if it was not recorded
}

func (a attempt) score() float64 {
	if *a.Correct {
		return 1
	}
	return 0
}

const maxPromptLength = 1 << 24

// parsePrompt reads one line of the routing format. Where only the text's length was published,
// blanks stand in for it.
func parsePrompt(line []byte) (text string, attempts map[string]attempt, err error) {
	var p struct {
		Text   string             `json:"prompt"`
		Length int                `json:"prompt_chars"`
		Models map[string]attempt `json:"models"`
	}
	if err := json.Unmarshal(line, &p); err != nil {
		return "", nil, err
	}
	maps.DeleteFunc(p.Models, func(_ string, a attempt) bool { return a.Correct == nil })
	switch {
	case len(p.Models) == 0:
		return "", nil, errors.New(`a labelled prompt needs a model with "correct": true or false`)
	case p.Length < 0 || p.Length > maxPromptLength:
		return "", nil, fmt.Errorf("prompt_chars must be from 0 to %d", maxPromptLength)
	}
	return cmp.Or(p.Text, strings.Repeat(" ", p.Length)), p.Models, nil
}

// route offers the router the models that attempted a prompt.
func (p *Player) route(line []byte, session string, settings Settings) (*Route, error) {
	text, attempts, err := parsePrompt(line)
	if err != nil {
		return nil, err
	}
	event := &wire.Event{Type: wire.Route, Session: session, Profile: settings.Profile, Dials: settings.Dials, Prompt: text}
	for _, name := range slices.Sorted(maps.Keys(attempts)) {
		event.Models = append(event.Models, wire.Candidate{Model: name, Cost: new(attempts[name].Cost)})
	}
	r := &Route{attempts: attempts}
	if r.Reply, err = p.engine.Handle(event); err != nil {
		return nil, err
	} else if r.Reply.Cause == wire.CauseError {
		return nil, errors.New(r.Reply.Reason)
	}
	belief, context := p.engine.Policy().Routing.Correct.Name, r.Reply.Features.Map()
	for name, a := range attempts {
		r.labels = append(r.labels, engine.Tally{Belief: belief, Subject: name, Context: context, Yes: a.score(), No: 1 - a.score()})
	}
	return r, nil
}
