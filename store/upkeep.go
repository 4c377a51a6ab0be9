package store

import (
	"context"
	"time"
)

// KeepIndexed catches the index up at every interval, so that a search seldom has to.
// It works in short steps. While events are coming it takes a thirtieth of the time, and otherwise half.
func (s *Store) KeepIndexed(ctx context.Context, interval time.Duration, failed func(error)) {
	for wait, seen := interval, int64(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		start := time.Now()
		left, err := s.Index()
		end, _ := s.End()
		took := time.Since(start)
		switch {
		case err != nil:
			failed(err)
			wait = interval
		case left == 0:
			wait = interval
		case end > seen:
			wait = 29 * took
		default:
			wait = took
		}
		seen = end
	}
}
