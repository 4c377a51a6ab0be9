package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/engine"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A Prompt is a question, and how each of several models did on it.
type Prompt struct {
	ID     string             `json:"id"`
	Source string             `json:"source"`
	Group  string             `json:"group"`
	Text   string             `json:"prompt"`
	Length int                `json:"prompt_chars"` // stands in for a text that could not be published
	Models map[string]Attempt `json:"models"`
}

// An Attempt is one model's answer to a prompt.
type Attempt struct {
	Correct *bool   `json:"correct"`
	Cost    float64 `json:"cost"` // 0 if it was not recorded
}

const maxPromptLength = 1 << 24

// ParsePrompt reads one line of the routing format.
func ParsePrompt(line []byte) (*Prompt, error) {
	var p Prompt
	if err := json.Unmarshal(line, &p); err != nil {
		return nil, err
	}
	maps.DeleteFunc(p.Models, func(_ string, a Attempt) bool { return a.Correct == nil })
	if len(p.Models) == 0 {
		return nil, errors.New("a labelled prompt needs a model with correct, true or false")
	}
	if p.Length < 0 || p.Length > maxPromptLength {
		return nil, fmt.Errorf("prompt_chars must be from 0 to %d", maxPromptLength)
	}
	return &p, nil
}

// Route asks an engine to choose among the models that attempted the prompt.
func (p *Prompt) Route(e *engine.Engine, profile string) (wire.Reply, error) {
	event := &wire.Event{Type: wire.Route, Session: "prompt " + p.ID, Profile: profile, Prompt: cmp.Or(p.Text, strings.Repeat(" ", p.Length))}
	for _, name := range slices.Sorted(maps.Keys(p.Models)) {
		event.Models = append(event.Models, wire.Candidate{Model: name, Cost: new(p.Models[name].Cost)})
	}
	reply, err := e.Handle(event)
	if err == nil {
		_, err = e.Handle(&wire.Event{Type: wire.End, Session: event.Session})
	}
	return reply, err
}

// Tallies returns what the prompt teaches about each model, given the reply to [Prompt.Route].
func (p *Prompt) Tallies(policy *compiler.Policy, reply wire.Reply) []engine.Tally {
	var tallies []engine.Tally
	for _, name := range slices.Sorted(maps.Keys(p.Models)) {
		right := p.Models[name].score()
		tallies = append(tallies, engine.Tally{Belief: policy.Routing.Correct.Name, Subject: name, Context: reply.Features.Map(), Yes: right, No: 1 - right})
	}
	return tallies
}

func (a Attempt) score() float64 {
	if *a.Correct {
		return 1
	}
	return 0
}
