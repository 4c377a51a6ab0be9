package saved

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// Sets returns every set, newest first.
func (s Store) Sets() ([]Set, error) { return s.sets(`true`) }

// SetsAt returns the sets of the project that dir is in, newest first: those of calls that were made
// in it and, if it is a repository, those with files of it.
func (s Store) SetsAt(dir string) ([]Set, error) {
	const separator = string(filepath.Separator)
	dir = physical(dir)
	root := repository(dir)
	if root == "" {
		return s.sets(`instr(?1 || ?2, rtrim(project, ?2) || ?2) = 1`, dir, separator)
	}
	return s.sets(`project = ?1 OR EXISTS (SELECT 1 FROM entries WHERE set_id = id AND path > ?1 || ?2 AND path < ?1 || char(unicode(?2) + 1))`,
		root, separator)
}

// Set returns the set of a name, or [ErrNoSet].
func (s Store) Set(name string) (*Set, error) {
	sets, err := s.sets(`id = ?`, idOf(name))
	if err != nil {
		return nil, err
	} else if len(sets) == 0 {
		return nil, ErrNoSet
	}
	return &sets[0], nil
}

func (s Store) sets(where string, args ...any) ([]Set, error) {
	return query(s, func(rows *sql.Rows) (set Set, err error) {
		var id, made, until int64
		err = rows.Scan(&id, &set.Project, &set.Session, &set.Call, &set.Undoing, &made, &until, &set.Files, &set.Bytes)
		set.Name, set.Time, set.Until = nameOf(id), time.UnixMicro(made), time.UnixMicro(until)
		return set, err
	}, `SELECT * FROM sets WHERE `+where+` ORDER BY id DESC`, args...)
}

// Entries returns what is in a set, each folder before its contents.
func (s Store) Entries(set *Set) ([]Entry, error) {
	return query(s, func(rows *sql.Rows) (e Entry, err error) {
		err = rows.Scan(&e.Path, &e.Mode, &e.Size, &e.Above, &e.content)
		return e, err
	}, `SELECT path, mode, size, above, content FROM entries WHERE set_id = ? ORDER BY path`, idOf(set.Name))
}

func query[T any](s Store, scan func(*sql.Rows) (T, error), text string, args ...any) (all []T, err error) {
	db, err := s.open(false)
	if errors.Is(err, ErrNoSet) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer db.Close()
	rows, err := db.Query(text, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// projectOf returns the repository that dir is in, or else dir.
func projectOf(dir string) string {
	dir = physical(dir)
	if root := repository(dir); root != "" {
		return root
	}
	return dir
}

func repository(dir string) string {
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}
