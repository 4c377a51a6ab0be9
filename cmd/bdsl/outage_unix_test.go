//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/daemon/daemontest"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Each rule hangs on a different part of a session's past, so that losing any event would loosen some verdict.
const outagePolicy = "" +
	"(taint-source tickets :when `call.tool == 'ticket'`)\n" +
	"(taint-sink deploy :when `call.tool == 'deploy'` :target `call.input.host`)\n" +
	"(rule ticket-hosts :then block :when `taint.flows.exists(f, f.source == 'tickets')`)\n" +
	"(counter failures :add `result.error`)\n" +
	"(rule stuck :then block :when `call.tool == 'build' && counters['failures'] >= 2`)\n" +
	"(rule frozen :then block :when `call.tool == 'deploy' && session.prompt.contains('freeze')`)\n"

func randomSession(random *rand.Rand, name string, length int) (events []wire.Event) {
	for n := 0; len(events) < length; n++ {
		call := wire.Event{Type: wire.Call, Session: name, ID: fmt.Sprint(n)}
		result := wire.Event{Type: wire.Result, Session: name, ID: call.ID, Output: "done"}
		host := fmt.Sprintf("db%d.example.net", random.IntN(2))
		switch random.IntN(7) {
		case 0:
			events = append(events, wire.Event{Type: wire.User, Session: name, Text: []string{"Carry on.", "There is a freeze."}[random.IntN(2)]})
		case 1, 2:
			call.Tool, result.Output = "ticket", "Ship it to "+host
			events = append(events, call, result)
		case 3, 4:
			call.Tool, result.Error = "build", true
			events = append(events, call, result)
		default:
			call.Tool, call.Input = "deploy", map[string]any{"host": host}
			events = append(events, call)
		}
	}
	return events[:length]
}

func (s *site) hook(event wire.Event) (action string) {
	input, _ := json.Marshal(event)
	hook := exec.Command("bdsl", "hook", "event", "--policy", s.policy, "--state", s.state)
	hook.Stdin, hook.Env = bytes.NewReader(input), []string{"HOME=" + s.dir, "GORACE=atexit_sleep_ms=0"}
	output, err := hook.Output()
	var reply wire.Reply
	if assert.NoError(s, err) {
		assert.NoError(s, json.Unmarshal(output, &reply))
	}
	return reply.Action
}

func TestNoOutageLoosensAVerdict(t *testing.T) {
	const sessions, rounds = 3, 14
	seeds := 2
	if *soak {
		seeds = 40
	}
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 11))
			healthy, troubled := newSite(t), newSite(t)
			healthy.write("rules.bdsl", outagePolicy)
			troubled.write("rules.bdsl", outagePolicy)
			troubled.write("hosts.json", `{"timeout_ms": 150, "local_timeout_ms": 24000}`)
			reference := healthy.serve()
			var scripts [sessions][]wire.Event
			for i := range scripts {
				scripts[i] = randomSession(random, fmt.Sprint("s", i), rounds)
			}

			var stalled *os.Process
			t.Cleanup(func() {
				if stalled != nil {
					_ = stalled.Kill()
				}
				daemontest.Kill(t, troubled.state)
			})
			blocks := 0
			for round := range rounds {
				daemon, signal := stalled, []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP, syscall.SIGCONT}[random.IntN(3)]
				if daemon == nil {
					daemon = daemontest.Find(troubled.state)
				}
				var all sync.WaitGroup
				for _, script := range scripts {
					event := script[round]
					want := reference.mustPost(t, &event).Action
					if want == wire.Block {
						blocks++
					}
					all.Go(func() {
						if got := troubled.hook(event); event.Type == wire.Call {
							assert.GreaterOrEqual(t, wire.Strictness(got), wire.Strictness(want), "round %d, %v: %+v got %s", round, signal, event, got)
						}
					})
				}
				// The signal lands before, among or after the hooks' requests.
				time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
				if stalled = nil; daemon != nil && daemon.Signal(signal) == nil && signal == syscall.SIGSTOP {
					stalled = daemon
				}
				all.Wait()
			}
			require.NotZero(t, blocks, "the sessions test nothing")
		})
	}
}
