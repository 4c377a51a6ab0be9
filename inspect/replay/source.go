package replay

import (
	"iter"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/parallel"
)

// A Source is sessions in order, in batches that can be decoded independently.
type Source iter.Seq[Batch]

// A Batch must be called exactly once, since it may hold an open file.
type Batch func() ([]*Session, []*Problem)

// Failed returns a batch that holds only a problem.
func Failed(p *Problem) Batch {
	return func() ([]*Session, []*Problem) { return nil, []*Problem{p} }
}

// Loaded returns a source of sessions that are already in memory.
func Loaded(sessions []*Session) Source {
	return func(yield func(Batch) bool) {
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
	work := func(b Batch) outcome {
		sessions, problems := b()
		results := make([]T, len(sessions))
		for i, s := range sessions {
			results[i] = f(s)
		}
		return outcome{results, problems}
	}
	return func(yield func(T, error) bool) {
		for o := range parallel.Map(iter.Seq[Batch](source), work) {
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
