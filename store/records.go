package store

import (
	"errors"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// ErrNoRecord means that no record matched.
var ErrNoRecord = errors.New("no such record")

// A Filter picks records. Its zero value picks them all, oldest first.
type Filter struct {
	Session, ID, Tool, Cause, Rule string
	Types, Actions                 []string // any of these
	Since                          time.Time
	After, Before                  int64 // bounds on Seq, both exclusive

	NewestFirst bool
	Limit       int
}

func (f *Filter) scan() scan {
	is := func(want, value string) bool { return want == "" || want == value }
	among := func(want []string, value string) bool { return len(want) == 0 || slices.Contains(want, value) }
	q := scan{session: f.Session, after: f.After, before: f.Before, newestFirst: f.NewestFirst, limit: f.Limit}
	if !f.Since.IsZero() {
		q.since = f.Since.UnixMicro()
	}
	q.picks = func(r *row) bool {
		k := r.kind
		return !r.expired && is(f.Tool, k.Tool) && among(f.Types, k.Type) && is(f.Cause, k.Cause) && among(f.Actions, k.Action) &&
			(is(f.Rule, k.Rule) || k.Would != nil && k.Would.Rule == f.Rule) && (f.ID == "" || r.hasID(f.ID))
	}
	return q
}

// Records yields the records that f picks, and stops after an error. It takes constant memory.
func (s *Store) Records(f Filter) iter.Seq2[*engine.Record, error] { return s.read(f.scan()) }

// Outlines is [Store.Records] for counting, and is far quicker on a long log. A record comes with only its number, time,
// session, usage and [kind]. Its id is good only for telling it from others, and it lasts until the next.
func (s *Store) Outlines(f Filter) iter.Seq2[*engine.Record, error] {
	q := f.scan()
	q.shown = new(engine.Record)
	return s.read(q)
}

// Session implements [engine.Log].
func (s *Store) Session(part engine.Part) iter.Seq2[*engine.Record, error] {
	picks := func(r *row) bool { return r.session == part.Session && part.Has(r.kind.Type, r.hasID(part.ID)) }
	return func(yield func(*engine.Record, error) bool) {
		for record, err := range s.read(scan{session: part.Session, after: part.After, before: part.Before, picks: picks}) {
			if !yield(record, err) || err != nil {
				return
			}
		}
		if part.Before == 0 && part.ID == "" && HasGap(s.dir(), part.Session) {
			yield(gapIn(part.Session), nil)
		}
	}
}

// Record returns the record numbered seq.
func (s *Store) Record(seq int64) (*engine.Record, error) {
	if seq < 1 || seq == math.MaxInt64 {
		return nil, ErrNoRecord
	}
	return s.Latest(Filter{After: seq - 1, Before: seq + 1})
}

// Latest returns the newest record that f picks, or [ErrNoRecord].
func (s *Store) Latest(f Filter) (*engine.Record, error) {
	f.NewestFirst, f.Limit = true, 1
	for record, err := range s.Records(f) {
		return record, err
	}
	return nil, ErrNoRecord
}

// End returns the number of the latest record, or 0.
func (s *Store) End() (int64, error) {
	for latest, err := range s.Outlines(Filter{NewestFirst: true, Limit: 1}) {
		if err != nil {
			return 0, err
		}
		return latest.Seq, nil
	}
	return 0, nil
}

// numbered returns those of some records that are still there. It reads each block once.
func (s *Store) numbered(numbers []int64) (map[int64]*engine.Record, error) {
	byBlock, records := map[int64][]int64{}, map[int64]*engine.Record{}
	for _, seq := range numbers {
		if seq > 0 {
			byBlock[seq/blockLength] = append(byBlock[seq/blockLength], seq)
		}
	}
	for _, wanted := range byBlock {
		picks := func(r *row) bool { return !r.expired && slices.Contains(wanted, r.seq) }
		for record, err := range s.read(scan{after: slices.Min(wanted) - 1, before: slices.Max(wanted) + 1, picks: picks}) {
			if err != nil {
				return records, err
			}
			records[record.Seq] = record
		}
	}
	return records, nil
}
