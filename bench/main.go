// Bench times bdsl beside other policy engines: in one run, on the same inputs, and after checking
// that their verdicts agree. It prints Markdown tables. docs/performance.md explains each.
//
// A time is the median of several rounds, and ± is half of the distance between their quartiles.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime/pprof"
)

var (
	corpus     = flag.String("corpus", "", "a folder of recorded coding sessions, for varied calls")
	bdslBinary = flag.String("bdsl", "../bin/bdsl", "the bdsl binary")
	opaBinary  = flag.String("opa", "../bin/opa", "the opa binary")
	only       = flag.String("run", "", "run only the parts that match this regular expression: gate, thousand, computed, unindexed, http, beliefs, shipped, scan, hook, start, store and resume")
	rounds     = flag.Int("rounds", 9, "how many turns each contender takes")
	cpuProfile = flag.String("cpuprofile", "", "write a CPU profile to this file")
	emptyOn    = flag.String("empty", "", "serve an empty handler on this address, and do nothing else")

	nothingBinary = flag.String("nothing", "../bin/nothing", "the empty Go program")
	peerScript    = flag.String("peer", "peer/node_modules/.bin/cc-safety-net", "cc-safety-net's script")
	hookCalls     = flag.Int("calls", 600, "about how many real calls each host's hook is timed on")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *emptyOn != "" {
		serveEmpty(*emptyOn)
	}
	recorded := readCorpus(*corpus)
	if *cpuProfile != "" {
		defer profile()()
	}
	for _, part := range []struct {
		name string
		run  func(*recording)
	}{
		{"gate", benchGate}, {"thousand", benchIndexed}, {"computed", benchComputed}, {"unindexed", benchUnindexed},
		{"http", benchHTTP}, {"beliefs", benchBeliefs}, {"shipped", benchShipped}, {"scan", benchScan},
		{"hook", benchHook}, {"start", benchStart}, {"store", benchStore}, {"resume", benchResume},
	} {
		if regexp.MustCompile(*only).MatchString(part.name) {
			part.run(recorded)
			fmt.Println()
		}
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Panic(err) // and not Fatal, so that servers are stopped
	}
}

func profile() func() {
	f := must(os.Create(*cpuProfile))
	check(pprof.StartCPUProfile(f))
	return pprof.StopCPUProfile
}
