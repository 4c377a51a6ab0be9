package main

import (
	"fmt"
	"log"
	"path/filepath"
	"regexp"
	"time"
)

// peerShare is how many calls there are to each that cc-safety-net gets too, since it takes so much longer.
const peerShare = 5

// benchHook times whole processes by turns, with the daemon up: each host's hook, an empty Go program and cc-safety-net's hook.
func benchHook(recorded *recording) {
	calls := recorded.shellCalls(*hookCalls)
	if len(calls) == 0 {
		fmt.Println("The hook needs a corpus to be timed on.")
		return
	}
	h := newHome()
	defer h.remove()
	nothing := must(filepath.Abs(*nothingBinary))
	header(fmt.Sprintf("%d real shell calls, whole processes", len(calls)), "bdsl hook", "p99", "For the result", "An empty Go program",
		"Against it", "cc-safety-net", "Against it")
	for _, host := range hookedHosts {
		ours, peer := h.hook(host.name, host.callEvent), []string{"node", must(filepath.Abs(*peerScript)), "hook", host.peerFlag}
		h.checkVerdicts(host, ours)
		h.checkVerdicts(host, peer)
		var call, result, empty, theirs []time.Duration
		timed := func(times *[]time.Duration, input string, words ...string) {
			took, _ := h.run(input, words...)
			*times = append(*times, took)
		}
		for i, c := range calls {
			session := host.name + "-" + filepath.Base(c.session)
			transcript := h.transcript(session)
			fill := c.filler(session, h.project, transcript).Replace
			if i%peerShare == 0 {
				timed(&theirs, fill(host.call), peer...)
			}
			timed(&empty, fill(host.call), nothing)
			timed(&call, fill(host.call), ours...)
			appendLine(transcript, fill(host.rows))
			timed(&result, fill(host.result), h.hook(host.name, host.resultEvent)...)
		}
		row(host.name, middle(call), brief(quantile(call, 0.99)), middle(result), middle(empty), ratio(quantile(call, 0.5), quantile(empty, 0.5)),
			middle(theirs), ratio(quantile(theirs, 0.5), quantile(call, 0.5))+" as fast")
	}
}

// checkVerdicts shows that a hook understands the host's payloads, and so is timed at work.
func (h *home) checkVerdicts(host host, hook []string) {
	for command, dangerous := range map[string]bool{"ls": false, "rm -rf ~": true} {
		fill := shellCall{id: command, command: command}.filler("check-"+host.name, h.project, h.transcript("check"))
		if _, output := h.run(fill.Replace(host.call), hook...); stops.Match(output) != dangerous {
			log.Panicf("%v says %s of %s", hook, output, command)
		}
	}
}

var stops = regexp.MustCompile(`"(ask|deny)"`)

func middle(times []time.Duration) string { return brief(quantile(times, 0.5)) + " " + spread(times) }
