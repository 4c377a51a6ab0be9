// Package parallel spreads a stream of work over every core, and keeps its order.
package parallel

import (
	"iter"
	"runtime"
)

// Map yields f of each item. It reads only a few items ahead.
func Map[In, Out any](items iter.Seq[In], f func(In) Out) iter.Seq[Out] {
	return func(yield func(Out) bool) {
		// The queue's size bounds both the workers and the memory.
		queue, stop := make(chan chan Out, 2*runtime.GOMAXPROCS(0)), make(chan struct{})
		defer close(stop)
		go func() {
			defer close(queue)
			for item := range items {
				done := make(chan Out, 1)
				go func() { done <- f(item) }()
				select {
				case queue <- done:
				case <-stop:
					return
				}
			}
		}()
		for done := range queue {
			if !yield(<-done) {
				return
			}
		}
	}
}
