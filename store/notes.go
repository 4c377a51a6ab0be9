package store

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"path/filepath"
)

// Note returns the value kept under name, or nil.
func (s *Store) Note(name string) (value []byte, err error) {
	err = s.readers.QueryRow(`SELECT value FROM notes WHERE name = ?`, name).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return value, s.failed(err)
}

// SetNote keeps value under name, synced. An empty value removes the note.
func (s *Store) SetNote(name string, value []byte) error {
	if old, err := s.Note(name); err != nil || bytes.Equal(old, value) {
		return err
	}
	return s.write(synced, func(w *writer) (err error) {
		w.logged += len(value)
		if len(value) == 0 {
			_, err = w.run(`DELETE FROM notes WHERE name = ?`, name)
		} else {
			_, err = w.run(`INSERT OR REPLACE INTO notes VALUES (?, ?)`, name, value)
		}
		return err
	})
}

// SetLastGood keeps the files of the policy folder dir, as they were when they last loaded.
func (s *Store) SetLastGood(dir string, files map[string][]byte) error {
	value, err := json.Marshal(files)
	if err != nil {
		return err
	}
	return s.SetNote(lastGoodName(dir), value)
}

// LastGood returns the files that the policy folder dir had when it last loaded, or nil.
func (s *Store) LastGood(dir string) (files map[string][]byte, err error) {
	value, err := s.Note(lastGoodName(dir))
	if err == nil && value != nil {
		err = json.Unmarshal(value, &files)
	}
	return files, err
}

func lastGoodName(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return "policy " + dir
}

const omitInputsNote = "omit inputs"

// SetOmitsInputs remembers a daemon's choice, so that commands which record while it is away can keep to it.
func (s *Store) SetOmitsInputs(omit bool) error {
	if omit {
		return s.SetNote(omitInputsNote, []byte("true"))
	}
	return s.SetNote(omitInputsNote, nil)
}

// OmitsInputs reports whether inputs are to be kept out of this store. If that cannot be read, they are.
func (s *Store) OmitsInputs() bool {
	value, err := s.Note(omitInputsNote)
	return err != nil || value != nil
}
