package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// benchShipped times each real call once a pass, in its session, with all that came before it handled too.
func benchShipped(recorded *recording) {
	if len(recorded.sessions) == 0 {
		fmt.Println("The whole shipped policy needs a corpus to be timed on.")
		return
	}
	e, opa := engine.New(compile(""), engine.Options{}), withOPA(twelveRules().rego)
	// pass shows each call to visit, as the two ways to decide it.
	pass := func(visit func(engines [2]func())) {
		for _, s := range recorded.sessions {
			for _, step := range s.Steps {
				step.Session = "bench"
				if ours := func() { must(e.Handle(&step.Event)) }; step.Type == wire.Call {
					peer := opa(gateInput(&step.Event))
					visit([2]func(){ours, func() { peer() }})
				} else {
					ours()
				}
			}
			must(e.Handle(&wire.Event{Type: wire.End, Session: "bench"}))
		}
	}

	// The first pass warms both up. Counting allocations would disturb the clock, so it is done here.
	var counts [2]uint64
	calls := 0
	pass(func(engines [2]func()) {
		calls++
		before := allocations()
		for i, run := range engines {
			run()
			after := allocations()
			counts[i], before = counts[i]+after-before, after
		}
	})
	// They take turns to go first, so that both meet the processor's caches as the last result left them.
	var times [2][]time.Duration
	for _, order := range [][]int{{1, 0}, {0, 1}} {
		pass(func(engines [2]func()) {
			for _, i := range order {
				start := time.Now()
				engines[i]()
				times[i] = append(times[i], time.Since(start))
			}
		})
	}
	header(fmt.Sprintf("%d real calls, in-process", calls), "p25", "Median", "p75", "p90", "p99", "On average")
	for i, name := range []string{"bdsl, the whole shipped policy", "OPA, the 12 rules"} {
		cells := []string{name}
		for _, q := range []float64{0.25, 0.5, 0.75, 0.9, 0.99} {
			cells = append(cells, brief(quantile(times[i], q)))
		}
		row(append(cells, allocated(float64(counts[i])/float64(calls)))...)
	}
}

func benchScan(recorded *recording) {
	const size = 64 << 10
	var text strings.Builder
	for i := 0; i < len(recorded.sessions); i += 5 {
		for _, step := range recorded.sessions[i].Steps[:min(40, len(recorded.sessions[i].Steps))] {
			text.WriteString(cellib.Flatten(step.Output) + "\n")
		}
	}
	if text.Len() < size {
		fmt.Println("Scanning needs a corpus to be timed on.")
		return
	}
	var results []string
	for rest := text.String(); len(rest) >= size && len(results) < 16; rest = rest[size:] {
		results = append(results, rest[:size])
	}

	e := engine.New(compile(""), engine.Options{})
	through := func(name, tool string, arguments input) contender {
		return contender{name, func(i int) {
			must(e.Handle(&wire.Event{Type: wire.Call, Session: "s", ID: "1", Tool: tool, Input: arguments}))
			must(e.Handle(&wire.Event{Type: wire.Result, Session: "s", ID: "1", Output: results[i]}))
			must(e.Handle(&wire.Event{Type: wire.End, Session: "s"}))
		}}
	}
	contenders := []contender{
		through("bdsl, a shell result", "Bash", input{"command": "cat notes.txt"}),
		through("bdsl, a fetched page", "WebFetch", input{"url": "https://example.org/notes"}),
	}
	header("A 64 KiB result, scanned for taint and secrets", "Time", "MB/s")
	for i, t := range race(len(results), contenders...) {
		row(contenders[i].name, t.String(), fmt.Sprintf("%.3g", size/1e6/t.median().Seconds()))
	}
}
