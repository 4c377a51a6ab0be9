package saved

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/bdsl-lang/bdsl/store/internal/database"
)

const (
	fileName = "saved.db"
	version  = 1
)

// Times are microseconds since 1970.
const schema = `
CREATE TABLE sets (
	id      INTEGER PRIMARY KEY AUTOINCREMENT, -- so that a name is never given again
	project TEXT NOT NULL,
	session TEXT NOT NULL,
	call    TEXT NOT NULL,
	undoing TEXT NOT NULL,
	time    INTEGER NOT NULL,
	until   INTEGER NOT NULL,
	files   INTEGER NOT NULL,
	bytes   INTEGER NOT NULL
) STRICT;

CREATE TABLE entries (
	set_id  INTEGER NOT NULL,
	path    TEXT NOT NULL,
	mode    INTEGER NOT NULL, -- Go's fs.FileMode
	size    INTEGER NOT NULL,
	above   INTEGER NOT NULL,
	content BLOB,
	PRIMARY KEY (set_id, path)
) STRICT, WITHOUT ROWID;

CREATE TABLE chunks (
	hash  BLOB NOT NULL UNIQUE, -- SHA-256
	until INTEGER NOT NULL,     -- the latest of the sets that have it
	data  BLOB NOT NULL         -- zstd
) STRICT;
CREATE INDEX chunks_by_until ON chunks (until);

PRAGMA user_version = 1;`

// A rollback journal writes new pages once, where a log would write them twice and need twice the room.
// What expires is overwritten, and its room goes back to the disk.
const options = "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(truncate)&_pragma=synchronous(full)" +
	"&_pragma=fullfsync(on)&_pragma=secure_delete(fast)"

// open returns [ErrNoSet] if nothing was ever saved, unless it is to create the database.
func (s Store) open(create bool) (*sql.DB, error) {
	path := filepath.Join(string(s), fileName)
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if !create {
			return nil, ErrNoSet
		}
		err = s.create(path)
	}
	if err != nil {
		return nil, err
	}
	db, err := database.Open(path, options)
	if err != nil {
		return nil, err
	}
	var found int
	if err = db.QueryRow(`PRAGMA user_version`).Scan(&found); err == nil && found != version {
		err = fmt.Errorf("it has format %d, and this bdsl reads format %d", found, version)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

// create links a finished, private database into place, so that of several processes one wins.
func (s Store) create(path string) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(string(s), "."+fileName+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := temp.Close(); err != nil {
		return err
	}
	db, err := database.Open(temp.Name(), "_pragma=journal_mode(off)")
	if err != nil {
		return err
	}
	_, err = db.Exec(`PRAGMA auto_vacuum = FULL; BEGIN;` + schema + `COMMIT`)
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	// SQLite syncs the folder when it makes the first journal.
	if err := os.Link(temp.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// transact commits what change does, durably, or nothing of it.
func transact(ctx context.Context, db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // a full disk has rolled it back already
		return err
	}
	return tx.Commit()
}

// Expire removes the sets whose time is over, and the chunks that no other has.
func (s Store) Expire(ctx context.Context, now time.Time) error {
	db, err := s.open(false)
	if errors.Is(err, ErrNoSet) {
		return nil
	} else if err != nil {
		return err
	}
	defer db.Close()
	return transact(ctx, db, func(tx *sql.Tx) error {
		_, err := tx.Exec(`
			DELETE FROM entries WHERE set_id IN (SELECT id FROM sets WHERE until < ?1);
			DELETE FROM sets WHERE until < ?1;
			DELETE FROM chunks WHERE until < ?1`, now.UnixMicro())
		return err
	})
}

// insert adds a set and names it, unless that would take the database past capacity.
func insert(tx *sql.Tx, set *Set, copies []copied, capacity int64) error {
	var id int64
	until := set.Until.UnixMicro()
	err := tx.QueryRow(`INSERT INTO sets VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		set.Project, set.Session, set.Call, set.Undoing, set.Time.UnixMicro(), until, set.Files, set.Bytes).Scan(&id)
	if err != nil {
		return err
	}
	addEntry, err := tx.Prepare(`INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	addChunk, err := tx.Prepare(`INSERT INTO chunks VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET until = max(until, excluded.until)`)
	if err != nil {
		return err
	}
	for _, c := range copies {
		if _, err := addEntry.Exec(id, c.Path, int64(c.Mode), c.Size, c.Above, c.content); err != nil {
			return err
		}
		for i, data := range c.chunks {
			if _, err := addChunk.Exec(c.content[i*hashSize:][:hashSize], until, data); err != nil {
				return err
			}
		}
	}
	var used int64
	err = tx.QueryRow(`SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&used)
	if err == nil && used > capacity {
		return fmt.Errorf("saved files would take more than their cap of %s", Size(capacity))
	}
	set.Name = nameOf(id)
	return err
}
