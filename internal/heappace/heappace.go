// Package heappace keeps a long-running process both quick and small.
//
// Go lets the heap grow to twice what is live. That collects a small heap too often, and doubles a large
// one. A memory limit would mend the first, but collects without pause once more than the limit is live:
// with ten projects loaded, a limit that keeps the daemon as small about doubles the CPU time of a call.
package heappace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	goal                      = 40 << 20 // bytes
	leastPercent, mostPercent = 25, 300
)

// Start has each collection aim the next at a fixed size of heap, as far as is sensible. If GOGC is set, that holds instead.
func Start() {
	if os.Getenv("GOGC") == "" {
		adjust(struct{}{})
	}
}

func adjust(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100*goal/max(1, int64(live[0].Value.Uint64())) - 100
	debug.SetGCPercent(int(min(max(percent, leastPercent), mostPercent)))
	runtime.AddCleanup(new(*byte), adjust, struct{}{}) // garbage at once, so this runs after the next collection
}
