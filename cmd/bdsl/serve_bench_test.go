package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

// siteWithAnswers has 100,000 answers. In each, a shipped feature has a random value one time in ten, and otherwise its last.
func siteWithAnswers(b *testing.B) (s *site, contexts int) {
	policy, faults := compiler.Compile(compiler.Sources{}, compiler.Options{})
	require.NotNil(b, policy, faults)
	random := rand.New(rand.NewPCG(1, 1))
	answers := make([]engine.Evidence, 100_000)
	for i := range answers {
		context := map[string]string{}
		for _, feature := range policy.ToolCall.Features {
			if context[feature.Name] = feature.Values[feature.Else]; random.IntN(10) == 0 {
				context[feature.Name] = feature.Values[random.IntN(len(feature.Values))]
			}
		}
		yes := float64(random.IntN(2))
		answers[i] = engine.Evidence{Key: fmt.Sprintf("%06d", i), Tally: engine.Tally{Belief: []string{"wanted", "unsafe"}[i%2], Context: context, Yes: yes, No: 1 - yes}}
	}
	s = newSite(b)
	journal, err := store.Open(s.state)
	require.NoError(b, err)
	defer journal.Close()
	_, err = journal.Import(answers)
	require.NoError(b, err)
	tallies, err := journal.Tallies()
	require.NoError(b, err)
	return s, len(tallies)
}

// BenchmarkSaveToLive times from writing a new feature, rule and dial to the first reply that they decided.
func BenchmarkSaveToLive(b *testing.B) {
	site, contexts := siteWithAnswers(b)
	daemon := site.serve()
	daemon.mustPost(b, sessionEvent(1, 1))
	var times []time.Duration
	for version := 1; b.Loop(); version++ {
		start := time.Now()
		_, err := daemon.save(filepath.Join(site.policy, "my.bdsl"), versionedPolicy(version))
		require.NoError(b, err)
		require.Equal(b, fmt.Sprint("rule-", version), daemon.mustPost(b, &wire.Event{Type: wire.Call, Session: "s", Tool: "probe"}).Rule)
		require.NotEmpty(b, daemon.mustPost(b, &wire.Event{Type: wire.Call, Session: "s", Tool: "Bash", Input: map[string]any{"command": fmt.Sprint("make t", version)}}).Beliefs)
		times = append(times, time.Since(start))
	}
	b.ReportMetric(float64(contexts), "contexts")
	b.ReportMetric(slices.Max(times).Seconds()*1000, "worst-ms")
}

// BenchmarkStartToReady times from starting the process to its first reply, after a kill.
func BenchmarkStartToReady(b *testing.B) {
	site, contexts := siteWithAnswers(b)
	var peak float64
	for b.Loop() {
		daemon := site.serve()
		require.NoError(b, daemon.exchange(http.MethodGet, "/ready", "", nil))
		b.StopTimer()
		peak = max(peak, peakMemory(daemon))
		daemon.kill()
		b.StartTimer()
	}
	b.ReportMetric(float64(contexts), "contexts")
	b.ReportMetric(peak, "peak-MB")
}

// BenchmarkServe has eight clients, on the same cores as the daemon, and every event is committed.
func BenchmarkServe(b *testing.B) {
	b.Run("calls", func(b *testing.B) {
		hammer(b, "/v1/events", func(client, n int) any { return sessionEvent(client+8*(n/100), n%100*10+1) })
	})
	b.Run("sessions", func(b *testing.B) {
		hammer(b, "/v1/events", func(client, n int) any { return sessionEvent(client+8*(n/100), n%100) })
	})
	b.Run("named", func(b *testing.B) {
		hammer(b, "/v1/decisions/gate", func(client, n int) any { return sessionEvent(client, n*10+1) })
	})
}

func hammer(b *testing.B, path string, bodyOf func(client, n int) any) {
	const clients = 8
	site := newSite(b)
	site.write("gate.bdsl", "(decision gate (allow 1) (deny 0))\n(rule no-fetch :for gate :then deny :when `input.tool == 'WebFetch'` :reason \"No.\")")
	daemon := site.serve()
	bodies := make([][]string, clients)
	for i := range b.N {
		var body strings.Builder
		require.NoError(b, json.NewEncoder(&body).Encode(bodyOf(i%clients, i/clients)))
		bodies[i%clients] = append(bodies[i%clients], body.String())
	}
	times := make([]time.Duration, b.N)
	var done atomic.Int64
	var group sync.WaitGroup
	cpu := daemon.metric(b, "process_cpu_seconds_total")
	b.ResetTimer()
	for _, own := range bodies {
		group.Go(func() {
			for _, body := range own {
				start := time.Now()
				if err := daemon.exchange(http.MethodPost, path, body, nil); err != nil {
					assert.NoError(b, err)
					return
				}
				times[done.Add(1)-1] = time.Since(start)
			}
		})
	}
	group.Wait()
	b.StopTimer()
	slices.Sort(times)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
	b.ReportMetric(times[b.N*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric((daemon.metric(b, "process_cpu_seconds_total")-cpu)*1e6/float64(b.N), "daemon-cpu-µs/op")
}
