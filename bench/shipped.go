package main

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
)

// benchShipped times each real call once a pass, in its session, with all that came before it handled too.
func benchShipped(recorded *recording) {
	if len(recorded.sessions) == 0 {
		fmt.Println("The whole shipped policy needs a corpus to be timed on.")
		return
	}
	e, opa := engine.New(compile(""), engine.Options{}), withOPA(twelveRules().rego)
	var ours, theirs []time.Duration
	timed := func(times *[]time.Duration, run func()) {
		start := time.Now()
		run()
		*times = append(*times, time.Since(start))
	}
	for pass := range 3 {
		if pass == 1 {
			ours, theirs = nil, nil // the first pass warms both up
		}
		for _, s := range recorded.sessions {
			for _, step := range s.Steps {
				if step.Session = "bench"; step.Type != wire.Call {
					must(e.Handle(&step.Event))
					continue
				}
				// They take turns to go first, so that both meet the processor's caches as the last result left them.
				peer := opa(gateInput(&step.Event))
				if pass == 1 {
					timed(&theirs, func() { peer() })
				}
				timed(&ours, func() { must(e.Handle(&step.Event)) })
				if pass != 1 {
					timed(&theirs, func() { peer() })
				}
			}
			must(e.Handle(&wire.Event{Type: wire.End, Session: "bench"}))
		}
	}
	header(fmt.Sprintf("%d real calls, in-process", len(ours)/2), "Median", "p90", "p99")
	for i, times := range [][]time.Duration{ours, theirs} {
		row([]string{"bdsl, the whole shipped policy", "OPA, the 12 rules"}[i], brief(quantile(times, 0.5)), brief(quantile(times, 0.9)), brief(quantile(times, 0.99)))
	}
}

// taintRegex finds less than bdsl's scanner does: it decodes nothing, and knows no ids or phrases.
const taintRegex = `https?://[^\s"'<>]+|[\w.+-]+@[\w-]+\.[\w.-]+|\b[A-Z]{2}\d{2}[A-Z0-9]{10,30}\b|(?:/[\w.-]+){2,}`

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

	analysis := compiler.Analyze(compiler.Sources{}, compiler.Options{})
	patterns := []string{taintRegex}
	for _, d := range analysis.Definitions {
		if secret, ok := d.Value.(policy.Secret); ok && secret.Scope == secrets.AnyText {
			patterns = append(patterns, "(?:"+secret.Regex+")")
		}
	}
	combined, e := regexp.MustCompile(strings.Join(patterns, "|")), engine.New(analysis.Policy, engine.Options{})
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
		{"one Go regexp of the secret patterns and plain taint", func(i int) { combined.FindAllStringIndex(results[i], -1) }},
		{"one Go regexp of plain taint alone", func(i int) { plainTaint.FindAllStringIndex(results[i], -1) }},
	}
	times := race(len(results), contenders...)
	header("A 64 KiB result, scanned for taint and secrets", "Time", "MB/s", "Against the combined regexp")
	for i, c := range contenders {
		row(c.name, brief(times[i]), fmt.Sprintf("%.3g", size/1e6/times[i].Seconds()), ratio(times[2], times[i]))
	}
}

var plainTaint = regexp.MustCompile(taintRegex)
