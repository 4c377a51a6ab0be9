package store

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// The log is cut into stretches by its records' numbers. Once a stretch is full, whoever first reads it through leaves
// its outlines in a file, so that a commit does nothing for them, and they need no daemon and no lock. A file that is
// lost, damaged or not the log's is made again. A stretch of which a part has expired has none.
//
// They are outlines and not sums, since a later answer changes what a stop counts as, and a report may start anywhere.
const (
	outlinesName  = "outlines"
	stretchLength = 4096
)

// Outlines is [Store.Records] for counting, and is far quicker on a long log. A record may come with only its number,
// time, session, usage and what [kindOf] keeps. Its id is good only for telling it from others, and it lasts until the next.
func (s *Store) Outlines(f Filter) iter.Seq2[*engine.Record, error] {
	return func(yield func(*engine.Record, error) bool) {
		for rest, left := f, cmp.Or(f.Limit, math.MaxInt); ; {
			// The journal knows best where a session or a period goes on, and what has expired.
			next, err := s.first(Filter{Session: f.Session, Since: f.Since, After: rest.After, Before: rest.Before, NewestFirst: f.NewestFirst})
			if err != nil {
				if !errors.Is(err, ErrNoRecord) {
					yield(nil, err)
				}
				return
			}
			n := stretchOf(next.Seq)
			for record, err := range s.outlinesIn(n, rest) {
				if left--; !yield(record, err) || err != nil || left == 0 {
					return
				}
			}
			if bounds := stretch(n); !f.NewestFirst {
				rest.After = bounds.Before - 1
			} else {
				rest.Before = bounds.After + 1
			}
		}
	}
}

// Sift is [Store.Records] for a filter that may pick little of a long log.
func (s *Store) Sift(f Filter) iter.Seq2[*engine.Record, error] {
	if cmp.Or(f.ID, f.Tool, f.Cause, f.Rule) == "" && len(f.Types)+len(f.Actions) == 0 {
		return s.Records(f)
	}
	return func(yield func(*engine.Record, error) bool) {
		var numbers []int64
		flush := func() bool {
			records, err := s.numbered(numbers)
			if err != nil {
				yield(nil, err)
				return false
			}
			for _, seq := range numbers {
				if record := records[seq]; record != nil && f.picks(record) && !yield(record, nil) { // it may have just expired
					return false
				}
			}
			numbers = numbers[:0]
			return true
		}
		page := 1 // the first is often all that is wanted
		for outline, err := range s.Outlines(f) {
			if err != nil {
				_ = flush() && yield(nil, err)
				return
			}
			if numbers = append(numbers, outline.Seq); len(numbers) == page {
				if page = min(2*page, rowsPerPage); !flush() {
					return
				}
			}
		}
		flush()
	}
}

func stretch(n int64) Filter {
	return Filter{After: n * stretchLength, Before: (n+1)*stretchLength + 1}
}

func stretchOf(seq int64) int64 { return (seq - 1) / stretchLength }

// outlinesIn yields what f picks of a stretch.
func (s *Store) outlinesIn(n int64, f Filter) iter.Seq2[*engine.Record, error] {
	bounds := stretch(n)
	f.After, f.Before = max(f.After, bounds.After), min(cmp.Or(f.Before, math.MaxInt64), bounds.Before)
	return func(yield func(*engine.Record, error) bool) {
		outlines, err := s.outlinesOf(n)
		if err != nil { // the stretch is not full, or has damage which f may not touch
			for record, err := range s.Records(f) {
				if err == nil {
					record.Event.ID = shortID(record.Event.Session, record.Event.ID)
				}
				if !yield(record, err) {
					return
				}
			}
			return
		}
		if f.NewestFirst {
			slices.Reverse(outlines)
		}
		short := f
		for i := range outlines {
			short.ID = shortID(outlines[i].session, f.ID)
			if record := outlines[i].record(); short.picks(record) && !yield(record, nil) {
				return
			}
		}
	}
}

// outlinesOf returns the outlines of a full stretch. Of any other the error is [ErrNoRecord].
func (s *Store) outlinesOf(n int64) ([]outline, error) {
	if outlines := s.keptOutlines(n); outlines != nil {
		return outlines, nil
	}
	bounds := stretch(n)
	if ends, err := s.numbered([]int64{bounds.After + 1, bounds.Before - 1}); len(ends) < 2 {
		return nil, cmp.Or(err, ErrNoRecord)
	}
	w := outliner{texts: map[string]int64{}}
	for record, err := range s.Records(bounds) {
		if err == nil {
			err = w.add(record)
		}
		if err != nil {
			return nil, err
		}
	}
	data, path := sealed(w.data, bounds.After), s.outlinesPath(n)
	outlines := decodeOutlines(data, bounds.After)
	if len(outlines) != stretchLength {
		return nil, ErrNoRecord
	}
	// A disk that cannot be written is only slower, and the checksum finds a write that was cut short.
	_ = os.Remove(path)
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_, _ = file.Write(data)
		_ = file.Close()
	}
	if !s.stands(outlines) { // an expiry came in between, and its sweep may be over
		_ = os.Remove(path)
		return nil, ErrNoRecord
	}
	return outlines, nil
}

func (s *Store) outlinesPath(n int64) string {
	return filepath.Join(s.dir(), outlinesName, strconv.FormatInt(n, 10))
}

// keptOutlines returns what a stretch's file has, or nil if that cannot be trusted.
func (s *Store) keptOutlines(n int64) []outline {
	data, _ := os.ReadFile(s.outlinesPath(n))
	if outlines := decodeOutlines(data, stretch(n).After); len(outlines) == stretchLength && s.stands(outlines) {
		return outlines
	}
	return nil
}

// stands reports whether the log still has all of a stretch's records, by looking for a few. The last tells this log from
// any other. Expiry goes in order, so the first record that it takes is older than all before it.
func (s *Store) stands(outlines []outline) bool {
	last, oldest := outlines[len(outlines)-1], int64(math.MaxInt64)
	times := map[int64]int64{last.seq: last.micros}
	for i := range outlines {
		if o := &outlines[i]; o.micros < oldest {
			times[o.seq], oldest = o.micros, o.micros
		}
	}
	held, _ := s.holds(times)
	return held
}

// holds reports whether the log has records with these numbers and times.
func (s *Store) holds(micros map[int64]int64) (bool, error) {
	records, err := s.numbered(slices.Collect(maps.Keys(micros)))
	return err == nil && maps.EqualFunc(records, micros, func(r *engine.Record, at int64) bool { return r.Time.UnixMicro() == at }), err
}

// sweepOutlines removes each file that the log does not bear out, since it names sessions and tools.
func (s *Store) sweepOutlines() (err error) {
	dir := filepath.Join(s.dir(), outlinesName)
	files, _ := os.ReadDir(dir) // a read-only disk may have none
	for _, file := range files {
		if n, notNumber := strconv.ParseInt(file.Name(), 10, 64); notNumber != nil || s.keptOutlines(n) == nil {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, file.Name())))
		}
	}
	return err
}
