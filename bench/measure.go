package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	rounds    = 9
	roundTime = 100 * time.Millisecond
)

// A contender does one unit of work on the input with that index.
type contender struct {
	name string
	run  func(input int)
}

// race returns each contender's mean time for an input. They take turns, so that all meet the same
// noise, and the median round counts.
func race(inputs int, contenders ...contender) []time.Duration {
	samples := make([][]time.Duration, len(contenders))
	for range rounds {
		for i, c := range contenders {
			runtime.GC()
			start, done := time.Now(), 0
			for time.Since(start) < roundTime {
				for range 1 + done/inputs/8 { // growing batches, so that reading the clock does not count
					for input := range inputs {
						c.run(input)
					}
					done += inputs
				}
			}
			samples[i] = append(samples[i], time.Since(start)/time.Duration(done))
		}
	}
	times := make([]time.Duration, len(contenders))
	for i := range times {
		times[i] = quantile(samples[i], 0.5)
	}
	return times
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
	if d >= 999500*time.Nanosecond {
		return fmt.Sprintf("%.3g ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.3g µs", d.Seconds()*1e6)
}

func ratio(slow, fast time.Duration) string {
	return fmt.Sprintf("%.1f×", float64(slow)/float64(fast))
}
