package store

import "strconv"

// Cursor returns the number of the last record that a reader has dealt with, or 0.
func (s *Store) Cursor(reader string) (int64, error) {
	value, err := s.Note(cursorName(reader))
	if err != nil || value == nil {
		return 0, err
	}
	return strconv.ParseInt(string(value), 10, 64)
}

// SetCursor does not sync, which would hold up events: a cursor that loss of power sets back only repeats some records.
func (s *Store) SetCursor(reader string, seq int64) error {
	return s.write(committed, func(w *writer) error {
		_, err := w.run(`INSERT OR REPLACE INTO notes VALUES (?, ?)`, cursorName(reader), strconv.AppendInt(nil, seq, 10))
		return err
	})
}

func cursorName(reader string) string { return "cursor " + reader }

// Hold keeps the records numbered from seq on from expiring, in place of any earlier hold. With 0 none is held.
func (s *Store) Hold(seq int64) { s.held.Store(seq) }

// CountAfter returns how many records of these types follow the one numbered seq, and the last number that it looked at.
func (s *Store) CountAfter(seq int64, types []string) (count int, last int64, err error) {
	if last, err = s.End(); err != nil || last <= seq {
		return 0, seq, err
	}
	for _, err := range s.Outlines(Filter{After: seq, Before: last + 1, Types: types}) {
		if err != nil {
			return 0, seq, err
		}
		count++
	}
	return count, last, nil
}

// ExpiredAfter returns how many records in a row are gone after the one numbered seq. Numbers are given without gaps.
func (s *Store) ExpiredAfter(seq int64) (count int, err error) {
	var newest int64 // first, or a record that came meanwhile would count
	if err := s.readers.QueryRow(`SELECT coalesce(max(seq), ?) FROM records`, seq).Scan(&newest); err != nil {
		return 0, s.failed(err)
	}
	for next, err := range s.Outlines(Filter{After: seq}) {
		if err != nil {
			return 0, err
		}
		return int(next.Seq - 1 - seq), nil
	}
	return int(newest - seq), nil
}
