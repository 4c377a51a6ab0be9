package store

import (
	"context"
	"errors"
	"time"
)

// KeepIndexed catches the outlines and the index up at every interval, so that a report or a search seldom has to.
// It works in short steps. While events are coming it takes a thirtieth of the time, and otherwise half.
func (s *Store) KeepIndexed(ctx context.Context, interval time.Duration, failed func(error)) {
	if err := s.sweepOutlines(); err != nil { // the store may have been replaced
		failed(err)
	}
	for wait, outlined, seen := interval, int64(0), int64(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		start := time.Now()
		more, err := s.catchUp(&outlined)
		took, end := time.Since(start), s.end()
		switch {
		case err != nil:
			failed(err)
			wait = interval
		case !more:
			wait = interval
		case end > seen:
			wait = 29 * took
		default:
			wait = took
		}
		seen = end
	}
}

// catchUp outlines the next full stretch after the record numbered outlined or, if there is none, indexes a batch.
func (s *Store) catchUp(outlined *int64) (more bool, err error) {
	next, err := s.first(Filter{After: *outlined})
	if err != nil || stretchOf(next.Seq) == stretchOf(s.end()+1) {
		left, err := s.Index()
		return left > 0, err
	}
	n := stretchOf(next.Seq)
	*outlined = stretch(n).Before - 1
	if _, err := s.outlinesOf(n); !errors.Is(err, ErrNoRecord) {
		return true, err
	}
	return true, nil
}

// end returns the number of the latest record, or 0 if there is none to be read.
func (s *Store) end() int64 {
	if latest, err := s.Latest(Filter{}); err == nil {
		return latest.Seq
	}
	return 0
}
