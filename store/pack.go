package store

import (
	"cmp"
	"context"
	"slices"
)

// A record is committed to a table with no index, so that a commit writes one page. It waits there until a block of them
// is full. A block never spans a multiple of this, which is a power of two. Longer blocks would be smaller, and slower to read one record from.
const blockLength = 128

func (w *writer) packWhenDue(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.packDue:
		}
		_ = w.pack(ctx, 0) // the store's health has the error, and the records go on waiting
	}
}

// pack moves the waiting records into blocks, as far as they fill them, and at least up to the one numbered through.
func (w *writer) pack(ctx context.Context, through int64) error {
	w.packing.Lock()
	defer w.packing.Unlock()
	s := w.store
	for ctx.Err() == nil {
		var oldest, newest int64
		err := s.readers.QueryRow(`SELECT coalesce((SELECT min(seq) FROM records), 0), coalesce((SELECT max(seq) FROM records), 0)`).Scan(&oldest, &newest)
		if err != nil {
			return s.failed(err)
		}
		last := min(oldest-oldest%blockLength+blockLength-1, max(through, newest-newest%blockLength-1))
		if last < oldest || oldest == 0 {
			return w.dropOldIndex()
		}
		rows, err := readWaiting(s.readers, scan{before: last + 1})
		var packed block
		if err == nil {
			w.recallOutlines(rows)
			packed, err = encodeBlock(rows)
		}
		if err != nil {
			return s.failed(err)
		}
		if err := s.write(committed, func(w *writer) error { return w.move(rows, packed, last) }); err != nil || last == newest {
			return err
		}
	}
	return ctx.Err()
}

func (w *writer) recallOutlines(rows []row) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i, r := range rows {
		if known := &w.inserted[r.seq%int64(len(w.inserted))]; known.seq == r.seq && known.micros == r.micros {
			rows[i].outline = known.outline
		}
	}
}

// dropOldIndex removes what finds a session among store 1's records, once they have all been packed.
func (w *writer) dropOldIndex() error {
	if w.oldIndexGone {
		return nil
	}
	err := w.store.write(committed, func(w *writer) error { return w.exec(`DROP INDEX IF EXISTS records_by_session`) })
	w.oldIndexGone = err == nil
	return err
}

// move puts a block in place of the records that wait, up to the one numbered last.
func (w *writer) move(rows []row, packed block, last int64) error {
	if err := w.putBlock(last, rows, packed); err != nil {
		return err
	}
	// The newest row stays, emptied, so that its number is never given again.
	if _, err := w.run(`DELETE FROM records WHERE seq <= ? AND seq < (SELECT max(seq) FROM records)`, last); err != nil {
		return err
	}
	_, err := w.run(`UPDATE records SET session = '', type = '', id = '', tool = '', action = '', cause = '', body = '{}', change = NULL WHERE seq = ?`, last)
	return err
}

// putBlock stores rows under the highest number that they may have.
func (w *writer) putBlock(last int64, rows []row, packed block) error {
	if len(rows) == 0 {
		return nil
	}
	byTime := func(a, b row) int { return cmp.Compare(a.micros, b.micros) }
	_, err := w.run(`INSERT INTO blocks VALUES (?, ?, ?, ?, ?)`,
		last, slices.MinFunc(rows, byTime).micros, slices.MaxFunc(rows, byTime).micros, packed.outlines, packed.contents)
	latest := map[string]int64{}
	for i := range rows {
		latest[rows[i].session] = max(latest[rows[i].session], rows[i].micros)
		w.logged += len(rows[i].body) + len(rows[i].change) // where it waited is wiped
	}
	for session, micros := range latest {
		if err == nil {
			_, err = w.run(`INSERT INTO sessions VALUES (?, ?, ?)`, session, last, micros)
		}
	}
	w.logged += len(packed.contents) + min(len(latest), 16)*pageSize
	return err
}
