package engine

import (
	"container/list"
	"fmt"
	"sync"
	"time"
)

const (
	// With a journal, sessions leave memory when they are idle or over the budget, and come back when next used.
	sessionBudget = 8 << 20 // bytes
	sessionIdle   = 30 * time.Minute
	// A few always stay, or two large sessions would evict each other at every event.
	sessionsKept = 8

	// Without a journal nothing can come back, so nothing leaves until it ends, and new sessions are refused.
	maxSessions = 100_000
)

// sessions holds the conversations that are in memory.
type sessions struct {
	journal Journal

	mu     sync.Mutex
	byID   map[string]*conversation
	recent list.List // those that may be evicted, most recently used first
	size   int       // of those
}

// open returns a session, locked. Pair it with close.
func (s *sessions) open(id string) (*conversation, error) {
	c, err := s.acquire(id)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer func() {
		if !c.restored { // by an error or a panic
			c.memory = memory{}
			s.close(c)
		}
	}()
	if !c.restored && s.journal != nil {
		records, err := s.journal.Session(id)
		if err == nil {
			err = c.restore(records)
		}
		if err != nil {
			// Starting afresh would launder its taint.
			return nil, fmt.Errorf("the session's past could not be read: %w", err)
		}
	}
	c.restored = true
	return c, nil
}

func (s *sessions) acquire(id string) (*conversation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.byID[id]
	if c == nil {
		if len(s.byID) >= maxSessions {
			return nil, fmt.Errorf("the limit of %d open sessions has been reached", maxSessions)
		}
		c = &conversation{id: id}
		c.element = s.recent.PushFront(c)
		put(&s.byID, id, c)
	}
	c.turns++
	return c, nil
}

func (s *sessions) close(c *conversation) {
	c.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	// Only the last turn to leave may look at the session: until then another may be changing it.
	c.turns--
	if c.turns > 0 {
		return
	}
	switch {
	case c.unsaved:
		s.unlist(c) // it can never leave, or its taint would be lost
	case c.finished:
		s.remove(c)
	case s.journal != nil:
		size := c.estimate()
		s.size += size - c.size
		c.size, c.lastUsed = size, time.Now()
		s.recent.MoveToFront(c.element)
		s.evict(c.lastUsed)
	}
}

func (s *sessions) evict(now time.Time) {
	for element := s.recent.Back(); element != nil; {
		c := element.Value.(*conversation)
		crowded := s.size > sessionBudget && s.recent.Len() > sessionsKept
		if !crowded && now.Sub(c.lastUsed) < sessionIdle {
			return
		}
		element = element.Prev()
		if c.turns == 0 {
			s.remove(c)
		}
	}
}

func (s *sessions) remove(c *conversation) {
	delete(s.byID, c.id)
	s.unlist(c)
}

func (s *sessions) unlist(c *conversation) {
	s.recent.Remove(c.element)
	s.size -= c.size
	c.size = 0
}
