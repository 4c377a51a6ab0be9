package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// myopicRules are the reference's: the highest expected utility, or when escalating the cheapest
// model left if it is worth its cost. How results and outcomes teach is the shipped policy's.
const myopicRules = `
(dial escalate 0)
(define model-cost ~model.cost~)
(define switch-cost 0)
(define cheapness (- 0 ~model.cost~ (* 1e-12 ~model.position~)))
(router prompts
  :belief correct
  :utility model-utility
  :offer cheapness
  :learning (if (and (= escalate 1) (< cheapness rival)) -Inf 0)
  :stop (if (= escalate 1) 0 -Inf)
  :succeeded ~!result.error~
  :reliability (success-when-right success-when-wrong)
  :if-success (chance-right (mean success-when-right) (mean success-when-wrong))
  :if-failure (chance-right (- 1 (mean success-when-right)) (- 1 (mean success-when-wrong))))
`

type vectorRoster []struct {
	ID   string
	Cost float64
}

type routingVector struct {
	ID       string
	Features []struct {
		Name   string
		Values []string
	}
	Prior    struct{ Alpha, Beta, Edge float64 }
	Roster   vectorRoster
	Counts   map[string][]compiler.CountsRow
	Emission struct{ Rho, Sigma [2]float64 }
	Latency  struct {
		TurnsPrior [2]float64 `json:"turns_prior"`
		Models     []struct {
			Model    string
			Rate     float64 `json:"rate_s"`
			Contexts []struct {
				Ctx   []string
				Turns float64 `json:"sum_turns"`
				Seen  float64 `json:"n_obs"`
			}
		}
	}
	Steps []struct {
		Op, Model string
		Ctx       []string
		Success   bool
		Human     *bool
		Reward    float64
		WTime     float64 `json:"w_time"`
		Roster    vectorRoster
		Tried     []string
		Want      json.RawMessage
	}
}

// folder writes the vector's features, priors, counts and latencies as a policy.
func (v *routingVector) folder(t *testing.T) map[string]string {
	var source strings.Builder
	counts := compiler.Counts{}
	for _, f := range v.Features {
		counts.Features = append(counts.Features, f.Name)
		fmt.Fprintf(&source, "(feature %s (cases (%s else)))\n", f.Name, strings.Join(f.Values, " false) ("))
	}
	for model, rows := range v.Counts {
		for _, row := range rows {
			row.Subject = model
			counts.Rows = append(counts.Rows, row)
		}
	}
	belief := func(name string, alpha, beta, edge float64, more string) {
		fmt.Fprintf(&source, "(belief %s :features (%s) :prior (measure unit :beta %v %v) :edge-prior %v %s)\n",
			name, strings.Join(counts.Features, " "), alpha, beta, edge, more)
	}
	belief("correct", v.Prior.Alpha, v.Prior.Beta, v.Prior.Edge, `:per ~model.name~ :borrow 0 :counts "correct.counts.json"`)
	belief("success-when-right", v.Emission.Rho[0], v.Emission.Rho[1], 1, "")
	belief("success-when-wrong", v.Emission.Sigma[0], v.Emission.Sigma[1], 1, "")
	source.WriteString("(define model-seconds (cond\n")
	for _, m := range v.Latency.Models {
		for _, row := range m.Contexts {
			test := fmt.Sprintf("model.name == '%s'", m.Model)
			for i, value := range row.Ctx {
				test += fmt.Sprintf(" && features['%s'] == '%s'", v.Features[i].Name, value)
			}
			fmt.Fprintf(&source, "(~%s~ (* %v (mean (measure (space :positive-reals) :gamma (+ %v %v) (+ %v %v)))))\n",
				test, m.Rate, v.Latency.TurnsPrior[0], row.Turns, v.Latency.TurnsPrior[1], row.Seen)
		}
	}
	source.WriteString("(else 0)))")
	encoded, err := json.Marshal(counts)
	require.NoError(t, err)
	return map[string]string{"vector.bdsl": source.String() + myopicRules, "correct.counts.json": string(encoded)}
}

func TestRoutingVectors(t *testing.T) {
	data, err := os.ReadFile("testdata/routing.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, data)
	for line := range strings.Lines(string(data)) {
		var v routingVector
		require.NoError(t, json.Unmarshal([]byte(line), &v))
		t.Run(v.ID, v.run)
	}
}

func (v *routingVector) run(t *testing.T) {
	h := newHost(t, routingPolicy(t, v.folder(t)), Options{})
	for i, step := range v.Steps {
		label := fmt.Sprint("step ", i)
		event := wire.Event{Features: map[string]string{}, Model: step.Model}
		for j, value := range step.Ctx {
			event.Features[v.Features[j].Name] = value
		}
		if step.Op == "outcome" {
			h.route(event)
			h.result(step.Success)
			if step.Human != nil {
				h.outcome(*step.Human)
			}
			var want struct{ Theta, Rho, Sigma float64 }
			require.NoError(t, json.Unmarshal(step.Want, &want))
			assert.InDeltaMapValues(t, map[string]float64{"correct": want.Theta, "success-when-right": want.Rho, "success-when-wrong": want.Sigma},
				h.route(event).Beliefs, 1e-9, label)
			continue
		}
		var want struct {
			Model           string
			Theta, Time, EU map[string]float64
		}
		require.NoError(t, json.Unmarshal(step.Want, &want))
		roster := step.Roster
		if roster == nil {
			roster = v.Roster
		}
		for _, m := range roster {
			event.Models = append(event.Models, priced(m.ID, m.Cost))
		}
		ask := func(event wire.Event, reward, wTime, escalate float64) wire.Reply {
			event.Dials = map[string]any{"correct-answer-value": reward, "w-time": wTime, "escalate": escalate}
			return h.route(event)
		}
		choice := event
		choice.Tried = step.Tried
		assert.Equal(t, want.Model, ask(choice, step.Reward, step.WTime, map[string]float64{"escalate": 1}[step.Op]).Model, label)

		// One more model makes sure that there is a choice, and so that each is rated.
		event.Models = append(event.Models, priced("spare", 0))
		rated, timed := ask(event, step.Reward, step.WTime, 0).Options, ask(event, 0, 1, 0).Options
		for j, m := range roster {
			assert.InDelta(t, want.Theta[m.ID], rated[j].P, 1e-9, label)
			assert.InDelta(t, want.EU[m.ID], rated[j].EU, 1e-9, label)
			assert.InDelta(t, want.Time[m.ID], -timed[j].EU-m.Cost, 1e-9, label)
		}
	}
}

var routingCache compiler.Cache

// routingPolicy compiles files in which ~ stands for a backtick.
func routingPolicy(t testing.TB, files map[string]string) *policy.Policy {
	sources := compiler.Sources{Files: map[string][]byte{}}
	for name, text := range files {
		sources.Files[name] = []byte(strings.ReplaceAll(text, "~", "`"))
	}
	policy, problems := compiler.Compile(sources, compiler.Options{Cache: &routingCache})
	require.NotNil(t, policy, "%v", problems)
	return policy
}

func priced(model string, cost float64) wire.Candidate {
	return wire.Candidate{Provider: "acme", Model: model, Cost: &cost}
}

// A host sends one session's events, which must all be accepted.
type host struct {
	*Engine
	t      testing.TB
	events int
	latest string // the id of the latest route
}

func newHost(t testing.TB, policy *policy.Policy, options Options) *host {
	return &host{Engine: New(policy, options), t: t}
}

func (h *host) send(event wire.Event) wire.Reply {
	h.events++
	event.Session, event.ID = "s", cmp.Or(event.ID, fmt.Sprint("e", h.events))
	reply, err := h.Handle(&event)
	require.NoError(h.t, err)
	if event.Type == wire.Route {
		h.latest = event.ID
	}
	return reply
}

func (h *host) route(event wire.Event) wire.Reply {
	event.Type = wire.Route
	return h.send(event)
}

func (h *host) result(success bool) { h.send(wire.Event{Type: wire.Result, Error: !success}) }

func (h *host) outcome(correct bool) {
	h.send(wire.Event{Type: wire.Outcome, ID: h.latest, Correct: &correct})
}
