package main

import (
	"fmt"
	"log"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/bdsl-lang/bdsl/internal/reach"
)

// benchStart times by turns the daemon's start, and hooks that find none running and so start one.
func benchStart(recorded *recording) {
	crowds := []int{1, 8, 32}
	calls := recorded.shellCalls(*rounds * (1 + 8 + 32))
	if len(calls) == 0 {
		fmt.Println("The first verdict needs a corpus to be timed on.")
		return
	}
	h := newHome()
	defer h.remove()
	h.timeStart() // which makes the store
	var alone []time.Duration
	first, last := make([][]time.Duration, len(crowds)), make([][]time.Duration, len(crowds))
	sent := 0
	for range *rounds {
		alone = append(alone, h.timeStart())
		for i, size := range crowds {
			payloads := make([]string, size)
			for j := range payloads {
				sent++
				session := fmt.Sprint("session-", sent)
				payloads[j] = calls[sent%len(calls)].filler(session, h.project, h.transcript(session)).Replace(hookedHosts[0].call)
			}
			waits := h.timeCrowd(payloads)
			first[i], last[i] = append(first[i], slices.Min(waits)), append(last[i], slices.Max(waits))
		}
	}
	header("With no daemon running", "The first verdict", "Against the start", "The last verdict", "Against the start")
	row("The daemon's start alone", middle(alone), "", "", "")
	for i, size := range crowds {
		row(fmt.Sprintf("Hooks at once: %d", size), middle(first[i]), ratio(quantile(first[i], 0.5), quantile(alone, 0.5)),
			middle(last[i]), ratio(quantile(last[i], 0.5), quantile(alone, 0.5)))
	}
}

// timeStart returns how long bdsl serve takes to listen at its socket, which it does last.
func (h *home) timeStart() time.Duration {
	daemon := h.command(h.bdsl, "serve", "--listen", "127.0.0.1:0")
	start := time.Now()
	check(daemon.Start())
	defer func() { _ = daemon.Wait() }()
	defer h.stopDaemon()
	for ; time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
		if connection, err := net.Dial("unix", filepath.Join(h.state, reach.SocketFile)); err == nil {
			check(connection.Close())
			return time.Since(start)
		}
	}
	_ = daemon.Process.Kill()
	log.Panic("the daemon did not start")
	return 0
}

// timeCrowd runs a hook for each payload at once, and returns how long after that each had its verdict.
func (h *home) timeCrowd(payloads []string) []time.Duration {
	defer h.stopDaemon()
	waits := make([]time.Duration, len(payloads))
	var hooks sync.WaitGroup
	start := time.Now()
	for i, payload := range payloads {
		hooks.Go(func() {
			h.run(payload, h.hook(hookedHosts[0].name, "")...)
			waits[i] = time.Since(start)
		})
	}
	hooks.Wait()
	return waits
}
