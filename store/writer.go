package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"sync"
	"time"
)

var (
	errReadOnly = errors.New("the store was opened read-only")
	errClosed   = errors.New("the store is closed")
)

// A durability is what a commit must survive.
type durability bool

const (
	committed durability = false // the death of the process
	synced    durability = true  // loss of power
)

// The log is folded into the database after about this many bytes. More would be faster, and slow a start after a crash.
const checkpointBytes = 24 << 20

// A writer owns the one connection that writes.
type writer struct {
	store *Store
	db    *sql.DB
	queue queue
	owed  arrears // only commitQueued uses it

	mu         sync.Mutex // held for a transaction
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	inserted   [4 * blockLength]row // the latest outlines, by number, so that packing need not decode their records
	expiries   int                  // how many blocks have been rewritten for expiry
	logged     int                  // an estimate of the bytes logged since the last checkpoint

	packing      sync.Mutex // held to make blocks
	oldIndexGone bool

	packDue       chan struct{}
	checkpointDue chan struct{}
	stop          context.CancelFunc
	background    sync.WaitGroup
}

func (s *Store) startWriter() error {
	db, err := openDatabase(s.path, "_pragma=synchronous(NORMAL)&_pragma=fullfsync(1)&_pragma=checkpoint_fullfsync(1)"+
		"&_pragma=wal_autocheckpoint(0)&_pragma=journal_size_limit(67108864)&_pragma=secure_delete(1)")
	if err != nil {
		return err
	}
	conn, err := db.Conn(context.Background())
	if err != nil {
		return errors.Join(err, db.Close())
	}
	running, stop := context.WithCancel(context.Background())
	w := &writer{
		store: s, db: db, conn: conn, statements: map[string]*sql.Stmt{},
		packDue: make(chan struct{}, 1), checkpointDue: make(chan struct{}, 1), stop: stop,
	}
	// What a killed process left counts too, or a run of crashes would grow the log without end.
	if log, err := os.Stat(s.path + "-wal"); err == nil {
		w.logged = int(min(log.Size(), checkpointBytes))
	}
	s.writer, w.queue.filled = w, make(chan struct{}, 1)
	w.background.Go(w.commitQueued)
	w.background.Go(func() { w.checkpointWhenDue(running) })
	w.background.Go(func() { w.packWhenDue(running) })
	if err := keepLog(conn); err != nil {
		return err
	}
	return w.migrate()
}

func (w *writer) close() error {
	if w == nil {
		return nil
	}
	w.queue.close()
	w.stop()
	w.background.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.store.health.damaged() == nil {
		// What this cannot move, for a reader or a full disk, is safe in the log.
		_ = w.exec(`PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	for _, statement := range w.statements {
		_ = statement.Close()
	}
	return errors.Join(w.conn.Close(), w.db.Close())
}

// write runs change in a transaction, and keeps the store's health.
func (s *Store) write(level durability, change func(*writer) error) error {
	w := s.writer
	if w == nil {
		return errReadOnly
	}
	if err := s.health.damaged(); err != nil {
		s.health.note(err)
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.transact(level, func() error { return change(w) }); err != nil {
		signal(w.checkpointDue) // on a full disk, this lets the log's space be used again
		return s.failed(err)
	}
	s.health.note(nil)
	if w.logged += 2 * pageSize; w.logged > checkpointBytes {
		w.logged = 0
		signal(w.checkpointDue)
	}
	return nil
}

func (w *writer) transact(level durability, change func() error) error {
	if level == synced {
		// This pragma acts when it is compiled, so it cannot be a prepared statement.
		if err := w.exec(`PRAGMA synchronous = FULL`); err != nil {
			return err
		}
		defer func() { _ = w.exec(`PRAGMA synchronous = NORMAL`) }()
	}
	_, err := w.run(`BEGIN IMMEDIATE`)
	if err != nil {
		return err
	}
	if err = change(); err == nil {
		_, err = w.run(`COMMIT`)
	}
	if err != nil {
		_ = w.exec(`ROLLBACK`) // after some errors SQLite has done so already
	}
	return err
}

func (w *writer) exec(script string) error {
	_, err := w.conn.ExecContext(context.Background(), script)
	return err
}

func (w *writer) prepared(query string) (statement *sql.Stmt, err error) {
	if statement = w.statements[query]; statement == nil {
		if statement, err = w.conn.PrepareContext(context.Background(), query); err == nil {
			w.statements[query] = statement
		}
	}
	return statement, err
}

func (w *writer) run(query string, args ...any) (sql.Result, error) {
	statement, err := w.prepared(query)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

func (w *writer) scan(query string, args []any, into ...any) error {
	statement, err := w.prepared(query)
	if err != nil {
		return err
	}
	return statement.QueryRow(args...).Scan(into...)
}

func (w *writer) checkpointWhenDue(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.checkpointDue:
		}
		if w.store.health.damaged() == nil {
			_ = w.store.failed(w.checkpoint("PASSIVE"))
		}
		select {
		case <-ctx.Done():
		case <-time.After(100 * time.Millisecond): // a failing disk asks at every write
		}
	}
}

// checkpoint does the bulk of its copying and syncing while commits go on. The log starts
// over only once all of it is copied, so commits wait for the little that came meanwhile.
// mode is SQLite's, for that last part.
func (w *writer) checkpoint(mode string) error {
	for range 2 {
		if _, err := w.db.Exec(`PRAGMA wal_checkpoint(PASSIVE)`); err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.exec(`PRAGMA wal_checkpoint(` + mode + `)`)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
