package engine

import (
	"container/list"
	"fmt"
	"sync"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

const (
	// With a journal, sessions leave memory when they are idle or over the budget, and come back when next used.
	sessionBudget = 4 << 20 // bytes
	sessionIdle   = 30 * time.Minute
	// A few always stay, or two large sessions would evict each other at every event.
	sessionsKept = 8

	// Without a journal nothing can come back, so nothing leaves until it ends, and new sessions are refused.
	maxSessions = 100_000
)

// sessions holds the conversations that are in memory.
type sessions struct {
	journal       Journal
	checkpointing sync.Mutex

	mu     sync.Mutex
	byID   map[string]*conversation
	recent list.List // those that may be evicted, most recently used first
	size   int       // of those
	made   int
}

// open returns a session, locked, however long that takes. Pair it with close.
func (s *sessions) open(id string) (*conversation, error) {
	c, err := s.acquire(id)
	if err != nil {
		return nil, err
	}
	<-c.free
	if err := s.prepare(c); err != nil {
		return nil, err
	}
	return c, nil
}

// prepare brings a session that has just been locked up to date. On an error it closes it.
func (s *sessions) prepare(c *conversation) error {
	defer func() {
		if !c.restored { // by an error or a panic
			c.memory = memory{}
			s.close(c)
		}
	}()
	if !c.restored && s.journal != nil {
		if err := c.resume(s.journal, 0); err != nil {
			// Starting afresh would launder its taint.
			return unreadPast(err)
		}
	}
	c.restored = true
	s.mu.Lock()
	defer s.mu.Unlock()
	c.catchUp()
	return nil
}

func unreadPast(err error) error { return fmt.Errorf("the session's past could not be read: %w", err) }

// postponed is the change of a turn that could not wait for its session.
type postponed struct {
	event   wire.Event
	reply   wire.Reply
	change  change
	unsaved bool
}

// postpone leaves a change for whoever next has the session.
func (s *sessions) postpone(c *conversation, p postponed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.backlog = append(c.backlog, p)
}

func (c *conversation) catchUp() {
	for _, p := range c.backlog {
		c.apply(&p.event, &p.reply, &p.change)
		c.unsaved = c.unsaved || p.unsaved
	}
	c.backlog = nil
}

// acquire returns a session, and keeps it in memory until leave is called.
func (s *sessions) acquire(id string) (*conversation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.byID[id]
	if c == nil {
		if len(s.byID) >= maxSessions {
			return nil, fmt.Errorf("the limit of %d open sessions has been reached", maxSessions)
		}
		c = &conversation{id: id, free: make(chan struct{}, 1)}
		if s.journal == nil { // nothing says how often it has ended, so it must not be taken for an earlier one
			s.made++
			c.era = s.made << 16
		}
		c.free <- struct{}{}
		c.element = s.recent.PushFront(c)
		put(&s.byID, id, c)
	}
	c.turns++
	return c, nil
}

func (s *sessions) close(c *conversation) {
	c.free <- struct{}{}
	s.leave(c)
}

func (s *sessions) leave(c *conversation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Only the last turn to leave may look at the session: until then another may be changing it.
	c.turns--
	if c.turns > 0 {
		return
	}
	if c.restored {
		c.catchUp()
	}
	switch {
	case c.unsaved, c.backlog != nil:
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
