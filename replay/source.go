package replay

import (
	"iter"
	"runtime"
	"slices"
)

// A Source is sessions in order, in batches that can be decoded independently.
type Source iter.Seq[batch]

// A batch must be called exactly once, since it may hold an open file.
type batch func() ([]*Session, []*Problem)

func failed(p *Problem) batch {
	return func() ([]*Session, []*Problem) { return nil, []*Problem{p} }
}

// Read returns the sessions of files and folders, with a [*Problem] for whatever could not be read.
func Read(paths ...string) iter.Seq2[*Session, error] {
	return Map(Open(paths, nil), func(s *Session) *Session { return s })
}

// Loaded returns a source of sessions that are already in memory.
func Loaded(sessions []*Session) Source {
	return func(yield func(batch) bool) {
		for some := range slices.Chunk(sessions, 16) {
			if !yield(func() ([]*Session, []*Problem) { return some, nil }) {
				return
			}
		}
	}
}

// each is Map for sessions in memory, where nothing can go wrong.
func each[T any](sessions []*Session, f func(*Session) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		Map(Loaded(sessions), f)(func(result T, _ error) bool { return yield(result) })
	}
}

// Map decodes sessions and calls f on them, on every core, and returns the results in the sessions' order.
// Its errors are of type [*Problem].
func Map[T any](source Source, f func(*Session) T) iter.Seq2[T, error] {
	type outcome struct {
		results  []T
		problems []*Problem
	}
	work := func(b batch, done chan<- outcome) {
		sessions, problems := b()
		results := make([]T, len(sessions))
		for i, s := range sessions {
			results[i] = f(s)
		}
		done <- outcome{results, problems}
	}
	return func(yield func(T, error) bool) {
		// The queue's size bounds both the workers and the memory.
		queue, stop := make(chan chan outcome, 2*runtime.GOMAXPROCS(0)), make(chan struct{})
		defer close(stop)
		go func() {
			defer close(queue)
			for b := range source {
				done := make(chan outcome, 1)
				go work(b, done)
				select {
				case queue <- done:
				case <-stop:
					return
				}
			}
		}()
		for done := range queue {
			o := <-done
			for _, p := range o.problems {
				if !yield(*new(T), p) {
					return
				}
			}
			for _, result := range o.results {
				if !yield(result, nil) {
					return
				}
			}
		}
	}
}
