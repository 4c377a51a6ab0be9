package engine

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

func cheapAndDear() wire.Event {
	return wire.Event{Prompt: "Fix the failing test.", Models: []wire.Candidate{priced("dear", 0.02), priced("cheap", 0.003)}}
}

// chance returns the belief that a model is right.
func (h *host) chance(model string) float64 {
	options := h.route(cheapAndDear()).Options
	return options[slices.IndexFunc(options, func(o wire.Option) bool { return o.Model == model })].P
}

func TestExploration(t *testing.T) {
	policy := routingPolicy(t, nil)
	same := []string{"Fix the failing test."}
	varied := append(same,
		"What is 17 times 23, less 4?",
		"Why does main() hang in cmd/serve.go?",
		"Write to Ann, Bob and Cy in Lisbon about the launch. "+strings.Repeat("Keep it short and plain. ", 5),
		"Summarise this log: "+strings.Repeat("retry 1 failed; ", 80))
	// The features of each prompt are found once, to keep the runs quick.
	featuresOf := func(prompts []string) (all []map[string]string) {
		for _, prompt := range prompts {
			all = append(all, newHost(t, policy, Options{}).route(wire.Event{Prompt: prompt}).Features.Map())
		}
		return all
	}
	// settled counts the runs in which the model gets at least 36 of prompts 161 to 200.
	settled := func(model string, cheapAccuracy float64, prompts []string, dials map[string]any) (runs int) {
		accuracy, contexts := map[string]float64{"cheap": cheapAccuracy, "dear": 0.9}, featuresOf(prompts)
		for seed := range uint64(100) {
			h, random, late := newHost(t, policy, Options{}), rand.New(rand.NewPCG(seed, 0)), 0
			for prompt := range 200 {
				event := cheapAndDear()
				event.Features, event.Dials = contexts[random.IntN(len(contexts))], dials
				chosen := h.route(event).Model
				h.outcome(random.Float64() < accuracy[chosen])
				if prompt >= 160 && chosen == model {
					late++
				}
			}
			if late >= 36 {
				runs++
			}
		}
		t.Logf("cheap at %v, %d kinds of prompt, dials %v: %d runs settle on %s", cheapAccuracy, len(prompts), dials, runs, model)
		return runs
	}
	var group sync.WaitGroup
	for _, prompts := range [][]string{same, varied} {
		group.Go(func() { assert.GreaterOrEqual(t, settled("dear", 0.65, prompts, nil), 75) })
		group.Go(func() { assert.GreaterOrEqual(t, settled("cheap", 0.9, prompts, nil), 70) })
	}
	assert.Less(t, settled("dear", 0.65, same, map[string]any{"learning-horizon": 0.0}), 65)
	group.Wait()
}

func TestColdAndEqualTheCheapestGoesFirst(t *testing.T) {
	for _, priors := range []string{"", "(define cell-prior-alpha 0.5) (define cell-prior-beta 7)"} {
		h := newHost(t, routingPolicy(t, map[string]string{"p.bdsl": priors}), Options{})
		for _, profile := range []string{"balanced", "cost-saver", "quality-first", "speed-first"} {
			for _, step := range []float64{1e-6, 0.01, 0.3, 5} {
				models := []wire.Candidate{priced("c", 3*step), priced("a", step), priced("b", 2*step)}
				assert.Equal(t, "a", h.route(wire.Event{Profile: profile, Models: models}).Model, "%s %v", profile, step)
			}
		}
	}
}

func TestARouteIsOneObservation(t *testing.T) {
	policy := routingPolicy(t, nil)
	after := func(events func(h *host)) float64 {
		h := newHost(t, policy, Options{Journal: &routeJournal{evidence: map[string]Tally{}}})
		h.route(cheapAndDear())
		events(h)
		return h.chance("cheap")
	}
	assert.InDelta(t, (2+2.0/3)/5, after(func(h *host) { h.result(false); h.result(true); h.result(true) }), 1e-9, "the latest result counts")
	assert.InDelta(t, 0.4, after(func(h *host) { h.result(true); h.outcome(false); h.result(true); h.result(false) }), 1e-9, "an outcome is final")
	assert.InDelta(t, 0.6, after(func(h *host) { h.outcome(false); h.outcome(true); h.outcome(true) }), 1e-9, "a differing outcome replaces")
	assert.InDelta(t, 0.6, after(func(h *host) {
		first := h.latest
		h.result(false)
		h.route(cheapAndDear())
		h.send(wire.Event{Type: wire.End})
		h.send(wire.Event{Type: wire.Outcome, ID: first, Correct: new(true)})
	}), 1e-9, "feedback may come late")
	assert.InDelta(t, 0.6, after(func(h *host) {
		h.outcome(true)
		h.send(wire.Event{Type: wire.Outcome, ID: h.latest, Model: "dear", Correct: new(false)})
	}), 1e-9, "another model's outcome stands beside it")
	assert.InDelta(t, 0.5, after(func(h *host) {
		require.NotEqual(t, wire.Proceed, h.send(wire.Event{Type: wire.Call, ID: "c"}).Action)
		h.send(wire.Event{Type: wire.Result, ID: "c", Error: true})
	}), 1e-9, "a stopped call says nothing")
}

func TestInShadowModeTheHostsModelIsJudged(t *testing.T) {
	h := newHost(t, routingPolicy(t, nil), Options{})
	event := cheapAndDear()
	event.Shadow, event.Model = true, "dear"
	require.Equal(t, "cheap", h.route(event).Model)
	h.outcome(true)
	assert.InDelta(t, 0.6, h.chance("dear"), 1e-9)
	assert.InDelta(t, 0.5, h.chance("cheap"), 1e-9)
}

func TestUsageSetsCostAndTime(t *testing.T) {
	h := newHost(t, routingPolicy(t, nil), Options{})
	event := wire.Event{Dials: map[string]any{"correct-answer-value": 0.0, "w-time": 1.0}, Models: []wire.Candidate{
		{Model: "wordy", Price: &wire.Price{Input: 1, Output: 10}}, priced("terse", 0.007), priced("new", 0.007),
	}}
	h.send(wire.Event{Type: wire.Usage, Model: "wordy", InputTokens: 1000, OutputTokens: 3000, Seconds: 30})
	h.send(wire.Event{Type: wire.Usage, Model: "terse", InputTokens: 1000, OutputTokens: 1000, Seconds: 10})
	h.send(wire.Event{Type: wire.Usage, Model: "terse", USD: 5})
	reply := h.route(event)
	assert.Equal(t, "terse", reply.Model)
	// The other model's one turn counts for three quarters of one.
	for i, seconds := range []float64{(30 + 0.75*10) / 1.75, (10 + 0.75*30) / 1.75, 20} {
		assert.InDelta(t, -(1.001*seconds + []float64{0.001, 0.002, 0.002}[i]), reply.Options[i].EU, 1e-6)
	}
}

func TestRoutingFaults(t *testing.T) {
	h := newHost(t, routingPolicy(t, map[string]string{"p.bdsl": `(define model-seconds (if ~route.prompt == 'x'~ (error "broken") 0))`}), Options{})
	broken, unknownProfile, unpriced := cheapAndDear(), cheapAndDear(), cheapAndDear()
	broken.Prompt, unknownProfile.Profile, unpriced.Models[0].Cost = "x", "nobody", new(-1.0)
	for want, event := range map[string]wire.Event{"p.bdsl:1:49: broken": broken, "nobody": unknownProfile, "fewer than two": unpriced} {
		reply := h.route(event)
		assert.Empty(t, reply.Model)
		assert.Contains(t, reply.Reason, want)
	}
	for _, c := range []struct {
		event wire.Event
		want  error
	}{
		{wire.Event{Type: wire.Outcome, ID: h.latest}, ErrInvalid},
		{wire.Event{Type: wire.Outcome, ID: h.latest, Correct: new(true)}, ErrInvalid},
		{wire.Event{Type: wire.Outcome, ID: "none", Correct: new(true)}, ErrUnknownID},
		{wire.Event{Type: wire.Answer, ID: h.latest, Approve: new(true)}, ErrUnknownID},
		{wire.Event{Type: wire.Usage, Model: "m", OutputTokens: -1}, ErrInvalid},
		{wire.Event{Type: wire.Route, Models: make([]wire.Candidate, maxRoster+1)}, ErrInvalid},
	} {
		c.event.Session = "s"
		_, err := h.Handle(&c.event)
		assert.ErrorIs(t, err, c.want)
	}
}

// routeJournal keeps one session, and evidence by key as a store does.
type routeJournal struct {
	memoryJournal
	evidence map[string]Tally
}

func (j *routeJournal) Append(r *Record) error {
	for _, e := range r.Evidence {
		j.evidence[e.Key] = e.Tally
	}
	return j.memoryJournal.Append(r)
}

func TestRestartingAtAnyEventChangesNoRoute(t *testing.T) {
	policy := routingPolicy(t, nil)
	play := func(restart bool) (replies []wire.Reply) {
		journal := &routeJournal{evidence: map[string]Tally{}}
		h, random := newHost(t, policy, Options{Journal: journal}), rand.New(rand.NewPCG(1, 1))
		h.route(cheapAndDear())
		for range 120 {
			if restart {
				h.Engine = New(policy, Options{Journal: journal})
				h.Learn(slices.Collect(maps.Values(journal.evidence)))
			}
			switch yes := random.IntN(2) == 0; random.IntN(4) {
			case 0:
				replies = append(replies, h.route(cheapAndDear()))
			case 1:
				h.result(yes)
			case 2:
				h.outcome(yes)
			case 3:
				h.send(wire.Event{Type: wire.Usage, OutputTokens: random.IntN(2000), Seconds: float64(random.IntN(9))})
			}
		}
		return replies
	}
	restarted := play(true)
	for i, want := range play(false) {
		require.Equal(t, want.Model, restarted[i].Model)
		for j, option := range want.Options {
			assert.InDelta(t, option.EU, restarted[i].Options[j].EU, 1e-9)
		}
		_, err := json.Marshal(want)
		assert.NoError(t, err)
	}
}

func BenchmarkRoute(b *testing.B) {
	h, event := newHost(b, routingPolicy(b, nil), Options{}), cheapAndDear()
	event.Prompt = "The test of cmd/serve.go hangs after 30 s on Linux, but only when two clients connect at once. Find out why and fix it."
	for b.Loop() {
		h.route(event)
	}
}
