package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
)

const roundTime = 100 * time.Millisecond

// A contender does one unit of work on the input with that index.
type contender struct {
	name string
	run  func(input int)
}

// A timing is what an input costs a contender on average.
type timing struct {
	rounds      []time.Duration
	allocations float64
}

func (t timing) median() time.Duration { return quantile(t.rounds, 0.5) }

func (t timing) String() string {
	return fmt.Sprintf("%s %s, %s", brief(t.median()), spread(t.rounds), allocated(t.allocations))
}

// race times the contenders. They take turns, so that all meet the same noise.
func race(inputs int, contenders ...contender) []timing {
	timings := make([]timing, len(contenders))
	for range *rounds {
		for i, c := range contenders {
			runtime.GC()
			before, start, done := allocations(), time.Now(), 0
			for time.Since(start) < roundTime {
				for range 1 + done/inputs/8 { // growing batches, so that reading the clock does not count
					for input := range inputs {
						c.run(input)
					}
					done += inputs
				}
			}
			timings[i].rounds = append(timings[i].rounds, time.Since(start)/time.Duration(done))
			timings[i].allocations = float64(allocations()-before) / float64(done)
		}
	}
	return timings
}

// allocations returns how many this process has made.
func allocations() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

func allocated(count float64) string {
	if count < 10 {
		return fmt.Sprintf("%.1f allocs", count)
	}
	return fmt.Sprintf("%.0f allocs", count)
}

// spread gives half of the distance between the quartiles, as a share of the median.
func spread[T time.Duration | float64](rounds []T) string {
	return fmt.Sprintf("±%.0f%%", 50*float64(quantile(rounds, 0.75)-quantile(rounds, 0.25))/float64(quantile(rounds, 0.5)))
}

func quantile[T cmp.Ordered](values []T, q float64) T {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1))]
}

func header(cells ...string) {
	row(cells...)
	fmt.Println("|" + strings.Repeat("---|", len(cells)))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func brief(d time.Duration) string {
	if d >= 999500*time.Microsecond {
		return fmt.Sprintf("%.3g s", d.Seconds())
	} else if d >= 999500*time.Nanosecond {
		return fmt.Sprintf("%.3g ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.3g µs", d.Seconds()*1e6)
}

func ratio(slow, fast time.Duration) string {
	return fmt.Sprintf("%.1f×", float64(slow)/float64(fast))
}
