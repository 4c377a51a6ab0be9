package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A scan goes through the blocks and the records that wait to be packed, in order of number.
type scan struct {
	session       string // "" for all
	since         int64  // microseconds
	after, before int64  // both exclusive; 0 for no bound
	picks         func(*row) bool
	newestFirst   bool
	shown         *engine.Record // takes each outline in turn, if outlines are enough
	limit         int
}

func (q *scan) wants(r *row) bool {
	return r.seq > q.after && r.seq < q.before && r.micros >= q.since && (q.session == "" || q.session == r.session) && q.picks(r)
}

func (q *scan) wantsAny(rows []row) bool {
	for i := range rows { // slices.ContainsFunc would copy each to the heap
		if q.wants(&rows[i]) {
			return true
		}
	}
	return false
}

// passed narrows the scan to what lies beyond some numbers.
func (q *scan) passed(lowest, highest int64) {
	if q.newestFirst {
		q.before = min(q.before, lowest)
	} else {
		q.after = max(q.after, highest)
	}
}

func (q *scan) order() string {
	if q.newestFirst {
		return "DESC"
	}
	return "ASC"
}

func (s *Store) read(whole scan) iter.Seq2[*engine.Record, error] {
	return func(yield func(*engine.Record, error) bool) {
		c := cursor{scan: whole}
		c.before = cmp.Or(c.before, math.MaxInt64)
		for left := cmp.Or(c.limit, -1); !c.done; {
			within := c.scan
			rows, err := c.next(s)
			for i := 0; i < len(rows) && err == nil; i++ {
				var record *engine.Record
				if record, err = within.take(&rows[i]); record == nil {
					continue
				}
				if left--; !yield(record, nil) || left == 0 {
					return
				}
			}
			if err != nil {
				yield(nil, s.failed(err))
				return
			}
		}
	}
}

// take returns a row's record, or nil if it is not wanted.
func (q *scan) take(r *row) (*engine.Record, error) {
	if err := r.sketch(); err != nil || !q.wants(r) {
		return nil, err
	} else if q.shown != nil {
		r.showOutline(q.shown)
		return q.shown, nil
	}
	return r.whole()
}

// A cursor is a scan under way.
type cursor struct {
	scan
	unpacker
	gathered []row // the outlines of several blocks
	done     bool
}

// next returns the next rows among which some may be wanted. It is one transaction, or packing could hide a record from it.
func (c *cursor) next(s *Store) (rows []row, err error) {
	tx, err := s.readers.Begin()
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // it only reads
	packed, err := s.hasBlocks(tx)
	sources := []func(*sql.Tx) ([]row, bool, error){c.nextWaiting}
	if packed && c.newestFirst {
		sources = append(sources, c.nextPacked)
	} else if packed {
		sources = slices.Insert(sources, 0, c.nextPacked)
	}
	for _, source := range sources {
		more := false
		if err == nil {
			rows, more, err = source(tx)
		}
		if more || err != nil {
			return rows, err
		}
	}
	c.done = true
	return nil, nil
}

func (c *cursor) nextWaiting(tx *sql.Tx) (rows []row, more bool, err error) {
	if rows, err = readWaiting(tx, c.scan); len(rows) > 0 {
		last := rows[len(rows)-1].seq
		c.passed(last, last)
	}
	return rows, len(rows) > 0, err
}

type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// readWaiting returns a page of the records that are yet to be packed. They have no outlines.
func readWaiting(db querier, q scan) ([]row, error) {
	where, page := `seq > ?1 AND seq < ?2 AND time >= ?3`, rowsPerPage
	if q.session != "" {
		where += ` AND session = ?4`
	}
	if q.limit == 1 {
		page /= 16 // it is seldom far off
	}
	rows, err := db.Query(fmt.Sprintf(`SELECT seq, time, session, type = '', body, change FROM records
		WHERE %s AND (type != '' OR change NOT NULL) ORDER BY seq %s LIMIT %d`, where, q.order(), page), q.after, q.before, q.since, q.session)
	return collect(rows, err, func(rows *sql.Rows) (r row, err error) {
		err = rows.Scan(&r.seq, &r.micros, &r.session, &r.expired, &r.body, &r.change)
		return r, err
	})
}

// nextPacked returns the next block that has a wanted row, unless it must look through many for it. Where outlines are
// enough, a query costs more than a block, so it returns ever more such blocks at once.
func (c *cursor) nextPacked(tx *sql.Tx) (rows []row, more bool, err error) {
	from, number := `blocks WHERE`, `last`
	if c.session != "" {
		from, number = `sessions JOIN blocks ON last = block WHERE name = ?4 AND`, `block`
	}
	blocks, err := tx.Query(fmt.Sprintf(`SELECT last, outlines FROM %s %s > ?1 AND %[2]s <= ?2 AND blocks.latest >= ?3 ORDER BY %[2]s %s LIMIT %d`,
		from, number, c.order(), rowsPerPage), c.after, (c.before-1)|(blockLength-1), c.since, c.session)
	if err != nil {
		return nil, false, err
	}
	defer blocks.Close()
	within, enough := c.scan, min(2*len(c.gathered)+1, 16*blockLength)
	c.gathered = c.gathered[:0]
	for looked := 1; blocks.Next(); looked++ {
		var last int64
		var data sql.RawBytes
		if err := blocks.Scan(&last, &data); err != nil {
			return nil, false, err
		}
		if rows, err = c.outlines(data); err != nil {
			return nil, false, err
		}
		c.passed(rows[0].seq, last)
		if more = looked == rowsPerPage; !within.wantsAny(rows) {
			continue
		}
		if c.shown == nil {
			err = c.readContents(tx, last)
		}
		if c.newestFirst {
			slices.Reverse(rows)
		}
		if c.shown == nil {
			return rows, true, err
		}
		if c.gathered = append(c.gathered, rows...); len(c.gathered) >= enough {
			break
		}
	}
	return c.gathered, more || len(c.gathered) > 0, blocks.Err()
}

func (u *unpacker) readContents(db rowQuerier, last int64) error {
	var contents []byte
	if err := db.QueryRowContext(context.Background(), `SELECT contents FROM blocks WHERE last = ?`, last).Scan(&contents); err != nil {
		return err
	}
	return u.fill(contents)
}
