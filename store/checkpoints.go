package store

import (
	"database/sql"
	"errors"
	"math"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A session keeps its two latest checkpoints, and as many older ones as this many bytes for each record pay for.
const checkpointBudget = 24

// Checkpoint implements [engine.Log].
func (s *Store) Checkpoint(session string, before int64) (c engine.Checkpoint, err error) {
	if w := s.writer; w != nil {
		w.mu.Lock()
		c.Expiries = w.expiries
		w.mu.Unlock()
	}
	if packed, err := s.hasBlocks(s.readers); !packed {
		return c, s.failed(err)
	}
	if before == 0 {
		before = math.MaxInt64
	}
	err = s.readers.QueryRow(`SELECT seq, records, data FROM checkpoints WHERE session = ? AND seq < ? ORDER BY seq DESC LIMIT 1`, session, before).
		Scan(&c.Seq, &c.Records, &c.Data)
	if errors.Is(err, sql.ErrNoRows) {
		return c, nil
	} else if err != nil {
		return c, s.failed(err)
	}
	if c.Data, err = decompressor().DecodeAll(c.Data, nil); err != nil {
		return engine.Checkpoint{Expiries: c.Expiries}, nil // the records are enough
	}
	return c, nil
}

// SetCheckpoint implements [engine.Journal].
func (s *Store) SetCheckpoint(session string, c engine.Checkpoint) error {
	data := compressor().EncodeAll(c.Data, nil)
	return s.write(committed, func(w *writer) error {
		if c.Expiries != w.expiries {
			return nil // it may hold text that has expired
		}
		w.logged += 2 * len(data)
		if _, err := w.run(`INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?)`, session, c.Seq, c.Records, data); err != nil {
			return err
		}
		_, err := w.run(`DELETE FROM checkpoints WHERE rowid IN (
			SELECT id FROM (SELECT rowid id, length(data) size, records - lag(records, 1, 0) OVER (ORDER BY seq) gap
				FROM checkpoints WHERE session = ? ORDER BY seq DESC LIMIT 1 OFFSET 2) WHERE size > gap * ?)`, session, checkpointBudget)
		return err
	})
}
