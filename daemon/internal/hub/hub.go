// Package hub broadcasts values to subscribers, none of whom can hold up the sender.
package hub

import (
	"context"
	"sync"
)

// backlog is how far a subscriber may fall behind.
const backlog = 1024

// A Hub's zero value is ready for use.
type Hub[T any] struct {
	mu          sync.Mutex
	subscribers map[chan T]struct{}
}

// Subscribe returns a channel of what is published from now on. It closes when ctx ends, or when its
// reader falls too far behind: a reader can recover from an end, but would not notice a gap.
func (h *Hub[T]) Subscribe(ctx context.Context) <-chan T {
	values := make(chan T, backlog)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.subscribers == nil {
		h.subscribers = map[chan T]struct{}{}
	}
	h.subscribers[values] = struct{}{}
	context.AfterFunc(ctx, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.drop(values)
	})
	return values
}

// Publish never waits for a subscriber.
func (h *Hub[T]) Publish(value T) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for values := range h.subscribers {
		select {
		case values <- value:
		default:
			h.drop(values)
		}
	}
}

func (h *Hub[T]) drop(values chan T) {
	if _, ok := h.subscribers[values]; ok {
		delete(h.subscribers, values)
		close(values)
	}
}
