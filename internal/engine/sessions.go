package engine

import (
	"container/list"
	"encoding/json"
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
	recent list.List // most recently used first
	size   int
}

// open returns a session, locked. Pair it with close.
func (s *sessions) open(id string) (*conversation, error) {
	c, err := s.acquire(id)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	if !c.restored && s.journal != nil {
		records, err := s.journal.Session(id)
		if err == nil {
			err = c.restore(records)
		}
		if err != nil {
			// Starting afresh would launder its taint.
			s.close(c)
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
	size, finished := c.estimate(), c.finished && !c.unsaved
	c.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	c.turns--
	s.size, c.size = s.size+size-c.size, size
	if finished && c.turns == 0 {
		s.remove(c)
	} else if s.journal != nil {
		c.lastUsed = time.Now()
		s.recent.MoveToFront(c.element)
		s.evict(c.lastUsed)
	}
}

func (s *sessions) evict(now time.Time) {
	for element := s.recent.Back(); element != nil; {
		c := element.Value.(*conversation)
		crowded := s.size > sessionBudget && len(s.byID) > sessionsKept
		if !crowded && now.Sub(c.lastUsed) < sessionIdle {
			return
		}
		// One that the journal failed to keep must stay, or its taint would be lost.
		if element = element.Prev(); c.turns == 0 && !c.unsaved {
			s.remove(c)
		} else if c.turns == 0 {
			s.recent.Remove(c.element)
			s.size, c.size = s.size-c.size, 0
		}
	}
}

func (s *sessions) remove(c *conversation) {
	delete(s.byID, c.id)
	s.recent.Remove(c.element)
	s.size -= c.size
}

func (c *conversation) restore(records []Record) error {
	changes := make([]change, len(records))
	for i, record := range records {
		if len(record.Change) > 0 {
			if err := json.Unmarshal(record.Change, &changes[i]); err != nil {
				return err
			}
		}
	}
	for i := range records {
		c.apply(&records[i].Event, &records[i].Reply, &changes[i])
	}
	return nil
}
