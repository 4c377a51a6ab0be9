// Package store keeps a state folder: the journal of events, the evidence that they gave, and the last good policy.
//
// It is one SQLite database in WAL mode, which any number of processes may read. One writes it (see [Claim]),
// and others leave their records in its inbox. A commit survives the death of the process; one with evidence is also
// synced, and survives loss of power.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"

	"github.com/bdsl-lang/bdsl/store/internal/database"
)

const (
	fileName = "store.db"

	// A store up to this size is read through when it is opened. A larger one would hold up
	// the start, so its damage is found when it is touched.
	checkedSize = 8 << 20
)

// A Store is an open state folder. It is safe for concurrent use.
type Store struct {
	path    string
	readers *sql.DB
	health  health
	index   index

	collecting sync.Mutex
	held       atomic.Int64 // see [Store.Hold]
	upgraded   atomic.Bool  // see [Store.hasBlocks]

	writer *writer // nil if read-only
	close  func() error
}

// Open opens the store in dir for reading and writing, and creates it if there is none.
// On a read-only disk it still opens, and each write fails.
func Open(dir string) (*Store, error) {
	if err := makePrivate(dir); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, fileName)
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	// A read-only connection looks first, since one that can write may do so just by closing.
	s, err := connect(path)
	if err != nil {
		return nil, err
	}
	if err = s.check(); err == nil {
		err = s.startWriter()
	}
	return s.finishOpening(err)
}

// OpenReadOnly opens the store in dir and changes nothing. If there is none, the error is [os.ErrNotExist].
func OpenReadOnly(dir string) (*Store, error) {
	s, err := connect(filepath.Join(dir, fileName))
	if err != nil {
		return nil, err
	}
	version, err := schemaVersion(s.readers)
	if err == nil && version == 0 {
		err = os.ErrNotExist
	}
	return s.finishOpening(err)
}

// OpenLog is [OpenReadOnly], but returns nil if nothing has been logged.
func OpenLog(dir string) (*Store, error) {
	s, err := OpenReadOnly(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return s, err
}

func connect(path string) (*Store, error) {
	s := &Store{path: path}
	if err := checkLog(path); err != nil {
		return nil, s.explain(err)
	}
	readers, err := openDatabase(path, "mode=ro&_pragma=cache_size(-256)") // any commit empties a reader's cache
	if err != nil {
		return nil, err
	}
	readers.SetMaxOpenConns(4)
	readers.SetMaxIdleConns(4)
	s.readers = readers
	s.close = sync.OnceValue(func() error {
		s.index.mu.Lock()
		defer s.index.mu.Unlock()
		// The writer goes first: were it last, SQLite would checkpoint even into a damaged file.
		return errors.Join(s.index.close(), s.writer.close(), readers.Close())
	})
	return s, nil
}

func (s *Store) finishOpening(err error) (*Store, error) {
	if err != nil {
		err = s.explain(err)
		s.health.note(err)
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close waits for pending writes. It may be called more than once.
func (s *Store) Close() error { return s.close() }

func openDatabase(path, options string) (*sql.DB, error) {
	return database.Open(path, "_pragma=busy_timeout(2000)&"+options)
}

// keepLog leaves the WAL's files in place at closing. Without them SQLite cannot read a read-only disk.
func keepLog(conn *sql.Conn) error {
	return conn.Raw(func(driver any) error {
		_, err := driver.(sqlite.FileControl).FileControlPersistWAL("main", 1)
		return err
	})
}

// checkLog catches what SQLite would not: it discards the log of an empty file.
func checkLog(path string) error {
	log, noLog := os.Stat(path + "-wal")
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if noLog == nil && log.Size() > 0 && info.Size() == 0 {
		return fmt.Errorf("%w: it is empty, but its log is not", ErrDamaged)
	}
	return nil
}

func (s *Store) check() error {
	if _, err := schemaVersion(s.readers); err != nil {
		return err
	}
	var size int64
	if err := s.readers.QueryRow(`SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&size); err != nil || size > checkedSize {
		return err
	}
	var verdict string
	if err := s.readers.QueryRow(`PRAGMA quick_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", ErrDamaged, strings.Join(strings.Fields(verdict), " "))
}
