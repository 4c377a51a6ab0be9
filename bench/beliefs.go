package main

import (
	"fmt"
	"math/bits"
	"math/rand/v2"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

// uncached averages over every structure at every call, where the engine would remember the context.
type uncached []*belief.Average

func (u uncached) Estimate(q cellib.Query) (e cellib.Estimate) {
	mean, variance := u[q.Belief].Moments(q.Context[:bits.Len16(q.Known)], belief.Counts{})
	e.Means, e.Strength = []float64{mean}, mean*(1-mean)/variance-1
	return e
}

func (uncached) Leading(cellib.Query) int { return -1 }

func benchBeliefs(*recording) {
	header("Beliefs and utilities for one call, uncached", "Features", "Contexts", "Time")
	weigh("shipped", compile(""), 0)

	// More features bring both beliefs to 14, and made-up evidence makes each of them vary.
	source := ""
	for _, b := range compile("").ToolCall.Beliefs {
		for i := len(b.Features); i < 14; i++ {
			source += fmt.Sprintf("(feature %s-%d (cases (a `call.tool == 'a'`) (b `call.tool == 'b'`) (c else)) :informs %[1]s)\n", b.Name, i)
		}
	}
	weigh("widened", compile(source), 2000)
}

func weigh(name string, compiled *policy.Policy, madeUp int) {
	random := rand.New(rand.NewPCG(1, 1))
	decision, averages := compiled.ToolCall, make(uncached, len(compiled.Beliefs))
	var features, contexts []int
	for n, b := range compiled.Beliefs {
		if policy.Find(decision.Beliefs, b.Name) == nil {
			continue
		}
		var rows []belief.Row
		for _, trained := range b.Trained {
			rows = append(rows, trained.Row)
		}
		for range madeUp {
			context := make([]uint16, len(b.Features))
			for i, f := range b.Features {
				context[i] = uint16(random.IntN(len(f.Values)))
			}
			rows = append(rows, belief.Row{Context: context, Counts: belief.Counts{Yes: float64(random.IntN(3)), No: 1}})
		}
		distinct := map[string]bool{}
		for _, r := range rows {
			distinct[fmt.Sprint(r.Context)] = true
		}
		averages[n] = must(belief.Fit(len(b.Features), b.Prior, rows))
		features, contexts = append(features, len(b.Features)), append(contexts, len(distinct))
	}
	event := &wire.Event{}
	scope := &cellib.Scope{Event: event, Call: event, Session: &session.State{}, Dials: compiled.DefaultProfile.Dials, Beliefs: averages}
	times := race(16, contender{name, func(int) {
		frame := compiled.Graph.Frame(scope)
		for _, f := range decision.Features {
			frame.Pin(f.Node, f.Value(random.IntN(len(f.Values))))
		}
		for _, action := range decision.Actions {
			frame.Eval(action.Utility)
		}
		if verdict := frame.Eval(decision.Action); verdict.Failed() {
			check(verdict.Fault())
		}
		frame.Release()
	}})
	row(name, fmt.Sprintf("%d and %d", features[0], features[1]), fmt.Sprintf("%d and %d", contexts[0], contexts[1]), times[0].String())
}
