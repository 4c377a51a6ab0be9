package store

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// The log is cut into stretches by its records' numbers. Once a stretch is full, whoever first reads it through leaves
// its outlines in a file, so that a commit does nothing for them, and they need no daemon and no lock. A file that is
// lost, damaged or not the log's is made again.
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
			n := next.Seq / stretchLength
			for record, err := range s.outlinesIn(n, rest) {
				if left--; !yield(record, err) || err != nil || left == 0 {
					return
				}
			}
			if bounds := stretch(n); !f.NewestFirst {
				rest.After = bounds.Before - 1
			} else if rest.Before = bounds.After + 1; n == 0 {
				return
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
				if record := records[seq]; record != nil && !yield(record, nil) { // it may have just expired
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
	return Filter{After: n*stretchLength - 1, Before: (n + 1) * stretchLength}
}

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
	path := s.outlinesPath(n)
	data, _ := os.ReadFile(path)
	if outlines := decodeOutlines(data); len(outlines) > 0 && s.holds(outlines[0]) && s.holds(outlines[len(outlines)-1]) {
		return outlines, nil
	}
	if _, err := s.first(Filter{After: stretch(n).Before - 1}); err != nil {
		return nil, err
	}
	w := outliner{texts: map[string]int64{}}
	for record, err := range s.Records(stretch(n)) {
		if err == nil {
			err = w.add(record)
		}
		if err != nil {
			return nil, err
		}
	}
	data = w.finish()
	_ = os.Mkdir(filepath.Dir(path), 0o700)
	_ = atomicfile.Write(path, data, 0o600) // a disk that cannot be written is only slower
	return decodeOutlines(data), nil
}

func (s *Store) outlinesPath(n int64) string {
	return filepath.Join(s.dir(), outlinesName, strconv.FormatInt(n, 10))
}

// holds reports whether an outline's record is in the log.
func (s *Store) holds(o outline) bool {
	record, err := s.Record(o.seq)
	return err == nil && record.Time.UnixMicro() == o.micros
}

// expireOutlines removes each file that has a record from before cutoff, or is of no use.
func (s *Store) expireOutlines(cutoff time.Time) (err error) {
	dir := filepath.Join(s.dir(), outlinesName)
	files, _ := os.ReadDir(dir) // a short log has none
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		data, _ := os.ReadFile(path)
		outlines := decodeOutlines(data)
		if outlines == nil || slices.ContainsFunc(outlines, func(o outline) bool { return o.micros < cutoff.UnixMicro() }) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}
