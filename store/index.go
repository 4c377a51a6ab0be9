package store

import (
	"cmp"
	"database/sql"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// The index is a database of its own, so that keeping it up never holds the journal's lock, and a commit does nothing for it.
// It is made from stored records alone, which are masked already, and is made again if it is lost, damaged or another store's.
const (
	indexName    = "index.db"
	indexVersion = 2 // an index of any other is made again
	indexSchema  = `
CREATE TABLE progress (seq INTEGER NOT NULL, time INTEGER NOT NULL) STRICT; -- the last record that was read
INSERT INTO progress VALUES (0, 0);

CREATE TABLE sessions (
	id      INTEGER PRIMARY KEY,
	name    TEXT NOT NULL UNIQUE,
	project TEXT NOT NULL,
	host    TEXT NOT NULL,
	prompt  INTEGER,                 -- the first
	last    INTEGER NOT NULL UNIQUE, -- the latest entry
	time    INTEGER NOT NULL,        -- of that
	calls   INTEGER NOT NULL,
	stops   INTEGER NOT NULL
) STRICT;

-- Prompts and decisions, and under the same numbers their words and tags.
CREATE TABLE entries (seq INTEGER PRIMARY KEY, time INTEGER NOT NULL, session INTEGER NOT NULL, calls INTEGER NOT NULL, stops INTEGER NOT NULL) STRICT;
CREATE VIRTUAL TABLE words USING fts5(text, content='', contentless_delete=1, detail=none, tokenize=ascii);

-- The records that say something of an entry.
CREATE TABLE marks (about INTEGER, seq INTEGER, PRIMARY KEY (about, seq)) STRICT, WITHOUT ROWID;`

	indexBatch = 1000 // records
)

type index struct {
	mu sync.Mutex
	db *sql.DB // nil until it is first used
}

func (s *Store) indexPath() string { return strings.TrimSuffix(s.path, fileName) + indexName }

// withIndex lends the index. If it turns out to be unusable, it starts afresh, once.
func (s *Store) withIndex(use func(*sql.DB) error) (err error) {
	if s.writer == nil {
		return errReadOnly
	}
	s.index.mu.Lock()
	defer s.index.mu.Unlock()
	for range 2 {
		if s.index.db == nil {
			err = s.openIndex()
		}
		if s.index.db != nil {
			err = use(s.index.db)
		}
		damaged := slices.Contains([]int{sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}, resultCode(err)) && !errors.Is(err, ErrDamaged) // which is the journal's
		if !damaged && !errors.Is(err, errStaleIndex) {
			break
		}
		if err := s.discardIndex(); err != nil {
			return err
		}
	}
	return err
}

var errStaleIndex = errors.New("the index does not belong to this store")

func (s *Store) openIndex() error {
	if err := createPrivate(s.indexPath()); err != nil {
		return err
	}
	// It has one connection and few commits, so a WAL would only take up room.
	db, err := openDatabase(s.indexPath(), "_pragma=synchronous(NORMAL)&_pragma=secure_delete(1)")
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	if err := s.prepareIndex(db); err != nil {
		return errors.Join(err, db.Close())
	}
	s.index.db = db
	return nil
}

func (s *Store) prepareIndex(db *sql.DB) error {
	var version, seq, micros int64
	if err := db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil {
		return err
	} else if version == 0 {
		_, err := db.Exec(`PRAGMA auto_vacuum = FULL; BEGIN;` + indexSchema + `PRAGMA user_version = ` + strconv.Itoa(indexVersion) + `; COMMIT`)
		return err
	} else if version != indexVersion {
		return errStaleIndex
	}
	if err := db.QueryRow(`SELECT seq, time FROM progress`).Scan(&seq, &micros); err != nil || seq == 0 {
		return err
	}
	if record, err := s.Record(seq); err == nil && record.Time.UnixMicro() == micros || err != nil && !errors.Is(err, ErrNoRecord) {
		return err
	}
	return errStaleIndex
}

func (x *index) close() (err error) {
	if x.db != nil {
		err, x.db = x.db.Close(), nil
	}
	return err
}

func (s *Store) discardIndex() error {
	_ = s.index.close() // it is of no more use
	for _, suffix := range []string{"-journal", ""} {
		if err := os.Remove(s.indexPath() + suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Index takes the next batch of records into the index, and returns about how many are left.
func (s *Store) Index() (left int64, err error) {
	err = s.withIndex(func(db *sql.DB) error {
		var done int64
		if err := db.QueryRow(`SELECT seq FROM progress`).Scan(&done); err != nil {
			return err
		}
		var batch []indexed
		types := []string{wire.User, wire.Call, wire.Decide, wire.Route, wire.Answer, wire.Outcome, wire.Allow}
		for record, err := range s.Records(Filter{After: done, Types: types, Limit: indexBatch}) {
			if err != nil {
				return err
			}
			x, err := s.indexedOf(record)
			if err != nil {
				return err
			}
			batch = append(batch, x)
		}
		if len(batch) == indexBatch {
			end, _ := s.End() // damage there is for a later batch to meet
			left = max(1, end-batch[indexBatch-1].seq)
		}
		return addToIndex(db, batch)
	})
	return left, err
}

// indexed is what the index takes of a record. A batch of whole ones could be tens of megabytes.
type indexed struct {
	seq, micros int64
	about       int64 // seq for an entry, and 0 for feedback on nothing that is left

	session, project, host, terms string
	prompt, stop                  bool
}

func (s *Store) indexedOf(r *engine.Record) (indexed, error) {
	x, e := indexed{seq: r.Seq, micros: r.Time.UnixMicro()}, &r.Event
	about, err := s.Subject(r)
	if errors.Is(err, ErrNoRecord) {
		return x, nil
	} else if err != nil {
		return x, err
	}
	if x.about = about.Seq; about == r {
		x.session, x.project, x.host, x.terms = e.Session, cmp.Or(e.Root, e.Cwd), e.Host, strings.Join(termsOf(r), " ")
		x.prompt, x.stop = e.Type == wire.User, stopped(r)
	}
	return x, nil
}

func addToIndex(db *sql.DB, batch []indexed) error {
	if len(batch) == 0 {
		return nil
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	prepare := func(query string) (statement *sql.Stmt) {
		if err == nil {
			statement, err = tx.Prepare(query)
		}
		return statement
	}
	session := prepare(`INSERT INTO sessions (name, project, host, prompt, last, time, calls, stops) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
		ON CONFLICT (name) DO UPDATE SET project = iif(project = '', ?2, project), host = iif(host = '', ?3, host),
			prompt = coalesce(prompt, ?4), last = ?5, time = max(time, ?6), calls = calls + ?7, stops = stops + ?8`)
	entry := prepare(`INSERT INTO entries VALUES (?, ?, (SELECT id FROM sessions WHERE name = ?), ?, ?)`)
	words := prepare(`INSERT INTO words (rowid, text) VALUES (?, ?)`)
	mark := prepare(`INSERT INTO marks VALUES (?, ?)`)
	run := func(statement *sql.Stmt, args ...any) {
		if err == nil {
			_, err = statement.Exec(args...)
		}
	}
	for _, x := range batch {
		if x.about == x.seq {
			run(session, x.session, x.project, x.host, sql.NullInt64{Int64: x.seq, Valid: x.prompt}, x.seq, x.micros, !x.prompt, x.stop)
			run(entry, x.seq, x.micros, x.session, !x.prompt, x.stop)
		} else if x.about != 0 {
			run(mark, x.about, x.seq)
		}
	}
	for _, x := range batch { // apart, since FTS5 would flush its buffer for each of the statements above
		if x.about == x.seq {
			run(words, x.seq, x.terms)
		}
	}
	last := batch[len(batch)-1]
	if run(prepare(`UPDATE progress SET seq = ?, time = ?`), last.seq, last.micros); err != nil {
		return err
	}
	return tx.Commit()
}

// expireIndex leaves nothing in the index's files of the records from before cutoff.
func (s *Store) expireIndex(cutoff time.Time) error {
	if _, err := os.Stat(s.indexPath()); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return s.withIndex(func(db *sql.DB) error {
		var due bool
		if err := db.QueryRow(`SELECT EXISTS (SELECT 1 FROM entries WHERE time < ?)`, cutoff.UnixMicro()).Scan(&due); err != nil || !due {
			return err
		}
		tx, err := db.Begin()
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		const expired = `(SELECT seq FROM entries WHERE time < ?1)`
		for _, statement := range []string{
			`DELETE FROM sessions WHERE time < ?1`,
			`UPDATE sessions SET calls = sessions.calls - old.calls, stops = sessions.stops - old.stops, prompt = iif(prompt IN ` + expired + `, NULL, prompt)
				FROM (SELECT session, sum(calls) calls, sum(stops) stops FROM entries WHERE time < ?1 GROUP BY session) old WHERE id = old.session`,
			`DELETE FROM words WHERE rowid IN ` + expired,
			`DELETE FROM marks WHERE about IN ` + expired,
			`DELETE FROM entries WHERE time < ?1`,
			`INSERT INTO words (words) VALUES ('optimize')`, // until then the words are only marked as deleted
		} {
			if _, err := tx.Exec(statement, cutoff.UnixMicro()); err != nil {
				return err
			}
		}
		return tx.Commit()
	})
}
