package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// ErrNoRecord means that no record matched.
var ErrNoRecord = errors.New("no such record")

const (
	sessionQuery = `SELECT seq, time, body, change FROM records WHERE session = ? AND (type != '' OR change NOT NULL) ORDER BY seq`

	// Rows are read a page at a time. A reader that paused in mid-query would keep the log from starting over.
	rowsPerPage = 256
)

// A Filter picks records. Its zero value picks them all, oldest first.
type Filter struct {
	Session, ID, Tool, Cause, Rule string
	Types, Actions                 []string // any of these
	Since                          time.Time
	After, Before                  int64 // bounds on Seq, both exclusive

	NewestFirst bool
	Limit       int
}

// picks reports whether a record meets all of f's conditions.
func (f *Filter) picks(r *engine.Record) bool {
	is := func(want, value string) bool { return want == "" || want == value }
	among := func(want []string, value string) bool { return len(want) == 0 || slices.Contains(want, value) }
	e, reply := &r.Event, &r.Reply
	return r.Seq > f.After && (f.Before == 0 || r.Seq < f.Before) && (f.Since.IsZero() || r.Time.UnixMicro() >= f.Since.UnixMicro()) &&
		is(f.Session, e.Session) && is(f.ID, e.ID) && is(f.Tool, e.Tool) && among(f.Types, e.Type) &&
		is(f.Cause, reply.Cause) && among(f.Actions, reply.Action) && (is(f.Rule, reply.Rule) || reply.Would != nil && reply.Would.Rule == f.Rule)
}

// Session implements [engine.Journal].
func (s *Store) Session(id string) ([]engine.Record, error) {
	rows, err := s.session.Query(id)
	records, err := collect(rows, err, scanRecord)
	if HasGap(s.dir(), id) {
		records = append(records, gapIn(id))
	}
	return records, s.failed(err)
}

// Record returns the record numbered seq.
func (s *Store) Record(seq int64) (*engine.Record, error) {
	if seq < 1 {
		return nil, ErrNoRecord
	}
	return s.Latest(Filter{After: seq - 1, Before: seq + 1})
}

// Latest returns the newest record that f picks, or [ErrNoRecord].
func (s *Store) Latest(f Filter) (*engine.Record, error) {
	f.NewestFirst = true
	return s.first(f)
}

func (s *Store) first(f Filter) (*engine.Record, error) {
	f.Limit = 1
	for record, err := range s.Records(f) {
		return record, err
	}
	return nil, ErrNoRecord
}

// Records yields the records that f picks, and stops after an error. It takes constant memory.
func (s *Store) Records(f Filter) iter.Seq2[*engine.Record, error] {
	return func(yield func(*engine.Record, error) bool) {
		f, left := f, f.Limit
		if left <= 0 {
			left = math.MaxInt
		}
		for ; left > 0; left -= rowsPerPage {
			query, args := f.query(min(left, rowsPerPage))
			rows, err := s.readers.Query(query, args...)
			page, err := collect(rows, err, scanRecord)
			if !yieldPage(page, s.failed(err), yield) {
				return
			}
			if last := page[len(page)-1].Seq; f.NewestFirst {
				f.Before = last
			} else {
				f.After = last
			}
		}
	}
}

// numbered returns those of some records that are still there.
func (s *Store) numbered(numbers []int64) (map[int64]*engine.Record, error) {
	list, _ := json.Marshal(numbers) // numbers cannot fail
	rows, err := s.readers.Query(`SELECT seq, time, body, change FROM records WHERE seq IN (SELECT value FROM json_each(?)) AND type != ''`, string(list))
	all, err := collect(rows, err, scanRecord)
	records := map[int64]*engine.Record{}
	for i := range all {
		records[all[i].Seq] = &all[i]
	}
	return records, s.failed(err)
}

func (f Filter) query(limit int) (string, []any) {
	conditions, args := []string{`type != ''`}, []any{}
	where := func(applies bool, condition string, values ...any) {
		if applies {
			conditions, args = append(conditions, condition), append(args, values...)
		}
	}
	whereIn := func(column string, values []string) {
		where(len(values) > 0, column+` IN (`+strings.TrimSuffix(strings.Repeat("?,", len(values)), ",")+`)`)
		for _, value := range values {
			args = append(args, value)
		}
	}
	where(f.Session != "", `session = ?`, f.Session)
	where(f.ID != "", `id = ?`, f.ID)
	where(f.Tool != "", `tool = ?`, f.Tool)
	where(f.Cause != "", `cause = ?`, f.Cause)
	where(f.Rule != "", `action != '' AND ? IN (body ->> '$.reply.rule', body ->> '$.reply.would.rule')`, f.Rule)
	whereIn("type", f.Types)
	whereIn("action", f.Actions)
	// One lower bound, since SQLite would seek by only one of two.
	where(f.Since.IsZero(), `seq > ?`, f.After)
	where(!f.Since.IsZero(), `seq > max(?, (SELECT min(seq) - 1 FROM hours WHERE hour >= ?)) AND time >= ?`, f.After, hourOf(f.Since), f.Since.UnixMicro())
	where(f.Before != 0, `seq < ?`, f.Before)
	order := "ASC"
	if f.NewestFirst {
		order = "DESC"
	}
	return fmt.Sprintf(`SELECT seq, time, body, change FROM records WHERE %s ORDER BY seq %s LIMIT %d`, strings.Join(conditions, " AND "), order, limit), args
}

func scanRecord(rows *sql.Rows) (r engine.Record, err error) {
	var micros int64
	var body sql.RawBytes
	if err := rows.Scan(&r.Seq, &micros, &body, &r.Change); err != nil {
		return r, err
	}
	r.Time = time.UnixMicro(micros).UTC()
	err = decodeBody(body, &r)
	return r, err
}

// collect reads all that a query returned.
func collect[T any](rows *sql.Rows, err error, scan func(*sql.Rows) (T, error)) ([]T, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// yieldPage reports whether another page is wanted, and may exist.
func yieldPage[T any](page []T, err error, yield func(*T, error) bool) bool {
	for i := range page {
		if !yield(&page[i], nil) {
			return false
		}
	}
	if err != nil {
		yield(nil, err)
	}
	return err == nil && len(page) == rowsPerPage
}
