package store

import (
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// ErrBadEvidence means that evidence was refused for its form. None of it was stored.
var ErrBadEvidence = errors.New("bad evidence")

const (
	maxCount = 1e18 // keeps every sum finite

	// Sums of fractions may not return to exactly zero when evidence is replaced.
	negligible = 1e-9
)

// Tallies returns all evidence, summed by context.
func (s *Store) Tallies() (all []engine.Tally, err error) {
	err = s.eachTally(func(t engine.Tally) { all = append(all, t) })
	return all, err
}

// Sums returns the same for an engine to learn, without ever holding it as a list.
func (s *Store) Sums() (sums engine.Sums, err error) {
	err = s.eachTally(sums.Add)
	return sums, err
}

func (s *Store) eachTally(visit func(engine.Tally)) error {
	rows, err := s.readers.Query(`SELECT belief, subject, context, yes, no FROM tallies WHERE yes + no > ?`, negligible)
	_, err = collect(rows, err, func(rows *sql.Rows) (struct{}, error) {
		t, err := scanTally(rows)
		if err == nil {
			visit(t)
		}
		return struct{}{}, err
	})
	return s.failed(err)
}

// Evidence yields every piece of evidence, in order of key, and stops after an error.
func (s *Store) Evidence() iter.Seq2[*engine.Evidence, error] {
	return func(yield func(*engine.Evidence, error) bool) {
		for after := ""; ; {
			rows, err := s.readers.Query(`SELECT key, time, belief, subject, context, e.yes, e.no
				FROM evidence e JOIN tallies t ON t.id = tally WHERE key > ? ORDER BY key LIMIT ?`, after, rowsPerPage)
			page, err := collect(rows, err, scanEvidence)
			if !yieldPage(page, s.failed(err), yield) {
				return
			}
			after = page[len(page)-1].Key
		}
	}
}

// Dated implements [engine.Archive]. Each sum has the time at which its period began.
func (s *Store) Dated(belief string, period time.Duration) ([]engine.Evidence, error) {
	rows, err := s.readers.Query(`SELECT '', time / ?2 * ?2 AS began, belief, subject, context, sum(e.yes), sum(e.no)
		FROM evidence e JOIN tallies t ON t.id = tally WHERE belief = ?1 AND e.yes + e.no > 0 GROUP BY tally, began`, belief, period.Microseconds())
	dated, err := collect(rows, err, scanEvidence)
	return dated, s.failed(err)
}

// Standing implements [engine.Archive].
func (s *Store) Standing(earlier []engine.Evidence) (standing []engine.Evidence, _ error) {
	for _, e := range earlier {
		rows, err := s.readers.Query(`SELECT key, time, belief, subject, context, e.yes, e.no
			FROM evidence e JOIN tallies t ON t.id = tally WHERE key = ?`, e.Key)
		held, err := collect(rows, err, scanEvidence)
		if err != nil {
			return nil, s.failed(err)
		}
		standing = append(standing, held...)
	}
	return standing, nil
}

func scanEvidence(rows *sql.Rows) (e engine.Evidence, err error) {
	var micros int64
	e.Tally, err = scanTally(rows, &e.Key, &micros)
	e.Time = time.UnixMicro(micros).UTC()
	return e, err
}

func scanTally(rows *sql.Rows, leading ...any) (t engine.Tally, err error) {
	var context sql.RawBytes
	if err := rows.Scan(append(leading, &t.Belief, &t.Subject, &context, &t.Yes, &t.No)...); err != nil {
		return t, err
	}
	t.Context, err = decodeContext(context)
	return t.Classified(), err
}

// Imported is what an import did.
type Imported struct {
	Added    int `json:"added"`
	Replaced int `json:"replaced"`
	Known    int `json:"known"` // the store had the same, or newer under that key

	// Changes are what a running engine must learn to match the store. What was replaced has negative counts.
	Changes []engine.Tally `json:"-"`
}

// Import adds evidence, and changes nothing if repeated. It commits in parts, so that events are not
// held up; after an error the result tells what was kept, and importing again finishes the job.
func (s *Store) Import(evidence []engine.Evidence) (Imported, error) {
	var total Imported
	if err := checkEvidence(evidence); err != nil {
		return total, err
	}
	for part := range slices.Chunk(evidence, rowsPerPage) {
		next := total
		err := s.write(synced, func(w *writer) error {
			for _, e := range part {
				changes, err := w.putEvidence(e, unlessOlder)
				if err != nil {
					return err
				}
				switch len(changes) {
				case 0:
					next.Known++
				case 1:
					next.Added++
				default:
					next.Replaced++
				}
				next.Changes = append(next.Changes, changes...)
			}
			return nil
		})
		if err != nil {
			return total, err
		}
		total = next
	}
	return total, nil
}

func checkEvidence(evidence []engine.Evidence) error {
	for i, e := range evidence {
		switch {
		case e.Key == "" || e.Belief == "":
			return fmt.Errorf(`%w: item %d needs a "key" and a "belief"`, ErrBadEvidence, i+1)
		case !ValidCounts(e.Tally):
			return fmt.Errorf(`%w: item %d needs "yes" and "no" between 0 and %g`, ErrBadEvidence, i+1, maxCount)
		}
	}
	return nil
}

// ValidCounts reports whether t's counts could be those of real evidence.
func ValidCounts(t engine.Tally) bool { return t.Yes >= 0 && t.No >= 0 && t.Yes+t.No <= maxCount }

// A replacing says when evidence replaces what has its key.
type replacing bool

const (
	always      replacing = true // a live answer is the latest, whatever the clock says
	unlessOlder replacing = false
)

// putEvidence returns the changes to the tallies: none, e's own, or the removal of the earlier and then e's.
func (w *writer) putEvidence(e engine.Evidence, when replacing) (changes []engine.Tally, err error) {
	context, err := encodeContext(e.Context)
	if err != nil {
		return nil, err
	}
	var old engine.Tally
	var oldContext string
	var oldTime, tally int64
	err = w.scan(`SELECT time, tally, belief, subject, context, e.yes, e.no FROM evidence e JOIN tallies t ON t.id = tally WHERE key = ?`,
		[]any{e.Key}, &oldTime, &tally, &old.Belief, &old.Subject, &oldContext, &old.Yes, &old.No)
	same := old.Belief == e.Belief && old.Subject == e.Subject && oldContext == context && old.Yes == e.Yes && old.No == e.No
	switch {
	case errors.Is(err, sql.ErrNoRows):
	case err != nil:
		return nil, err
	case when == unlessOlder && (same || e.Time.UnixMicro() < oldTime):
		return nil, nil
	default:
		if _, err := w.run(`UPDATE tallies SET yes = max(0, yes - ?), no = max(0, no - ?) WHERE id = ?`, old.Yes, old.No, tally); err != nil {
			return nil, err
		}
		if old.Context, err = decodeContext([]byte(oldContext)); err != nil {
			return nil, err
		}
		old.Yes, old.No = -old.Yes, -old.No
		changes = append(changes, old.Classified())
	}
	err = w.scan(`INSERT INTO tallies (belief, subject, context, yes, no) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET yes = yes + excluded.yes, no = no + excluded.no RETURNING id`,
		[]any{e.Belief, e.Subject, context, e.Yes, e.No}, &tally)
	if err == nil {
		_, err = w.run(`INSERT OR REPLACE INTO evidence VALUES (?, ?, ?, ?, ?)`, e.Key, e.Time.UnixMicro(), tally, e.Yes, e.No)
	}
	w.logged += 2 * pageSize
	return append(changes, e.Classified()), err
}
