package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Expire removes the records from before cutoff, a page at a time so that events are not held up. Evidence stays.
//
// Of a session that went on after cutoff, each record's change stays too, or age would launder its taint.
// The newest row always stays, emptied, so that its number is never given again.
func (s *Store) Expire(ctx context.Context, cutoff time.Time) error {
	return errors.Join(s.expireRecords(ctx, cutoff), s.expireIndex(cutoff), s.sweepOutlines())
}

func (s *Store) expireRecords(ctx context.Context, cutoff time.Time) error {
	// Old records lie before the hour that follows the last old hour, so the rest are never read.
	var end int64
	err := s.readers.QueryRow(`SELECT coalesce(min(seq), 1 << 62) FROM hours
		WHERE seq > (SELECT coalesce(max(seq), 0) FROM hours WHERE hour <= ?)`, hourOf(cutoff)).Scan(&end)
	if err != nil {
		return s.failed(err)
	}
	for after := int64(0); ctx.Err() == nil; {
		if held := s.held.Load(); held > 0 {
			end = min(end, held)
		}
		var last sql.NullInt64
		err := s.readers.QueryRow(`SELECT max(seq) FROM (SELECT seq FROM records WHERE seq > ? AND seq < ? AND time < ? ORDER BY seq LIMIT ?)`,
			after, end, cutoff.UnixMicro(), rowsPerPage).Scan(&last)
		if err == nil && !last.Valid && after > 0 {
			err = s.writer.checkpoint("TRUNCATE") // until then the old text is still in both files
		}
		if err != nil || !last.Valid {
			return s.failed(err)
		}
		if err := s.write(committed, func(w *writer) error { return w.expire(after, last.Int64, cutoff) }); err != nil {
			return err
		}
		after = last.Int64
	}
	return ctx.Err()
}

func (w *writer) expire(after, last int64, cutoff time.Time) error {
	const (
		expired = `seq > ?1 AND seq <= ?2 AND time < ?3`
		needed  = `change NOT NULL AND (SELECT time FROM records later WHERE later.session = records.session ORDER BY seq DESC LIMIT 1) >= ?3`
	)
	for _, statement := range []string{
		`DELETE FROM records WHERE ` + expired + ` AND NOT (` + needed + `) AND seq < (SELECT max(seq) FROM records)`,
		`UPDATE records SET session = '', change = NULL, body = '{}', type = '', id = '', tool = '', action = '', cause = ''
			WHERE ` + expired + ` AND NOT (` + needed + `) AND body != '{}'`,
		`UPDATE records SET body = json_object('event', json_object('type', type, 'session', session, 'id', id)),
			type = '', id = '', tool = '', action = '', cause = '' WHERE ` + expired + ` AND type != ''`,
	} {
		result, err := w.run(statement, after, last, cutoff.UnixMicro())
		if err != nil {
			return err
		}
		changed, _ := result.RowsAffected()
		w.logged += int(changed) * pageSize
	}
	return nil
}
