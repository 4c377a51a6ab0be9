package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// Expire removes the records from before cutoff, a block at a time so that events are not held up. Evidence stays.
//
// Of a session that went on after cutoff, each record's change stays too, or age would launder its taint.
func (s *Store) Expire(ctx context.Context, cutoff time.Time) error {
	if s.writer == nil {
		return errReadOnly
	}
	return errors.Join(s.packOld(ctx, cutoff.UnixMicro()), s.expireBlocks(ctx, cutoff.UnixMicro()), s.expireIndex(cutoff))
}

func (s *Store) packOld(ctx context.Context, cutoff int64) error {
	var waiting int64
	err := s.readers.QueryRow(`SELECT coalesce(max(seq), 0) FROM records WHERE time < ? AND (type != '' OR change NOT NULL)`, cutoff).Scan(&waiting)
	if err != nil {
		return s.failed(err)
	}
	return s.writer.pack(ctx, waiting)
}

func (s *Store) expireBlocks(ctx context.Context, cutoff int64) error {
	rows, err := s.readers.Query(`SELECT last FROM blocks WHERE earliest < ?`, cutoff)
	old, err := collect(rows, err, func(rows *sql.Rows) (last int64, err error) {
		err = rows.Scan(&last)
		return last, err
	})
	if err != nil {
		return s.failed(err)
	}
	x := expiry{cutoff: cutoff}
	for _, last := range old {
		if err := ctx.Err(); err != nil {
			return err
		}
		x.held = cmp.Or(s.held.Load(), math.MaxInt64)
		if err := s.write(committed, func(w *writer) error { return x.block(w, last) }); err != nil {
			return err
		}
	}
	if !x.changed {
		return nil
	}
	return s.failed(s.writer.checkpoint("TRUNCATE")) // until then the old text is still in both files
}

type expiry struct {
	cutoff, held int64
	unpacker
	changed bool
}

// block rewrites a block without what has expired of it.
func (x *expiry) block(w *writer, last int64) error {
	var data []byte
	if err := w.scan(`SELECT outlines FROM blocks WHERE last = ?`, []any{last}, &data); errors.Is(err, sql.ErrNoRows) {
		return nil // another expiry has taken it
	} else if err != nil {
		return err
	}
	rows, err := x.outlines(data)
	if err != nil {
		return err
	}
	goesOn, touched := map[string]bool{}, map[string]bool{}
	for i := range rows {
		r := &rows[i]
		if _, known := goesOn[r.session]; !known {
			if goesOn[r.session], err = w.activeSince(r.session, x.cutoff); err != nil {
				return err
			}
		}
		if x.takes(r) && (!r.expired || !goesOn[r.session]) {
			touched[r.session] = true
		}
	}
	if len(touched) == 0 {
		return nil
	}
	x.changed = true
	w.expiries++
	if err := x.readContents(w.conn, last); err != nil {
		return err
	}
	var kept []row
	for _, r := range rows {
		if !x.takes(&r) {
			kept = append(kept, r)
		} else if goesOn[r.session] && len(r.change) > 0 {
			remains, err := r.remains()
			if err != nil {
				return err
			}
			kept = append(kept, remains)
		}
	}
	for session := range goesOn {
		if _, err = w.run(`DELETE FROM sessions WHERE name = ? AND block = ?`, session, last); err == nil && touched[session] {
			_, err = w.run(`DELETE FROM checkpoints WHERE session = ?`, session) // they hold inputs and reasons
		}
		if err != nil {
			return err
		}
	}
	packed, err := encodeBlock(kept)
	if err == nil {
		_, err = w.run(`DELETE FROM blocks WHERE last = ?`, last)
	}
	if err != nil {
		return err
	}
	w.logged += len(x.buffer)
	return w.putBlock(last, kept, packed)
}

func (x *expiry) takes(r *row) bool { return r.micros < x.cutoff && r.seq < x.held }

func (w *writer) activeSince(session string, micros int64) (active bool, err error) {
	err = w.scan(`SELECT coalesce((SELECT time FROM records WHERE session = ?1 ORDER BY seq DESC LIMIT 1),
		(SELECT latest FROM sessions WHERE name = ?1 ORDER BY block DESC LIMIT 1), 0) >= ?2`, []any{session, micros}, &active)
	return active, err
}

// remains returns what is left of a row that has expired in a session that goes on.
func (r *row) remains() (row, error) {
	record, err := r.whole()
	if err != nil {
		return row{}, err
	}
	e := &record.Event
	body, err := encodeBody(&engine.Record{Event: wire.Event{
		Type: e.Type, Session: e.Session, ID: e.ID,
		Incomplete: e.Incomplete, Approve: e.Approve, Belief: e.Belief, Withdraw: e.Withdraw, // which are not in its change
	}})
	return row{seq: r.seq, micros: r.micros, session: r.session, expired: true, body: body, change: r.change}, err
}
