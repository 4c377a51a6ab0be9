package store

import (
	"errors"
	"fmt"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrDamaged means that the database is corrupt. Nothing more is written to it.
var ErrDamaged = errors.New("damaged")

// Health says whether the store is keeping what it is given.
type Health struct {
	Error    string `json:"error,omitempty"` // why the latest write failed, until one succeeds
	Failures int64  `json:"failures"`        // since it was opened
}

// Health returns the store's state now.
func (s *Store) Health() Health {
	s.health.mu.Lock()
	defer s.health.mu.Unlock()
	return s.health.Health
}

type health struct {
	mu sync.Mutex
	Health
	damage error
}

// note records how a write went, or that a read failed.
func (h *health) note(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		h.Failures++
	}
	switch {
	case h.damage != nil:
	case err == nil:
		h.Error = ""
	case errors.Is(err, ErrDamaged):
		h.damage = err
		fallthrough
	default:
		h.Error = err.Error()
	}
}

func (h *health) damaged() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.damage
}

// failed explains and records an error from the database, if there is one.
func (s *Store) failed(err error) error {
	if err != nil {
		err = s.explain(err)
		s.health.note(err)
	}
	return err
}

func (s *Store) explain(err error) error {
	if code := resultCode(err); code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB {
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if errors.Is(err, ErrDamaged) {
		return fmt.Errorf("the store %s is %w. It is left as it is: restore a backup, or move %s* aside to start afresh", s.path, err, fileName)
	}
	return fmt.Errorf("the store %s: %w", s.path, err)
}

func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}
