package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// migrations[n] takes a store from version n to n+1. Never edit one that was released:
// add another, and commit a store of the new version to testdata.
var migrations = []string{`
-- Every event, in order. An empty type marks what is left of an expired one.
CREATE TABLE records (
	seq     INTEGER PRIMARY KEY,
	time    INTEGER NOT NULL, -- microseconds since 1970
	session TEXT NOT NULL,
	type    TEXT NOT NULL,
	id      TEXT NOT NULL,
	tool    TEXT NOT NULL,
	action  TEXT NOT NULL,
	cause   TEXT NOT NULL,
	body    TEXT NOT NULL,    -- JSON
	change  BLOB
) STRICT;
CREATE INDEX records_by_session ON records (session);

-- The first record of each hour. An index on time would cost every commit another page.
CREATE TABLE hours (hour INTEGER PRIMARY KEY, seq INTEGER NOT NULL) STRICT;

-- The evidence summed by context, so that a start reads one row for each.
CREATE TABLE tallies (
	id      INTEGER PRIMARY KEY,
	belief  TEXT NOT NULL,
	subject TEXT NOT NULL,
	context TEXT NOT NULL,    -- JSON, with sorted keys
	yes     REAL NOT NULL,
	no      REAL NOT NULL,
	UNIQUE (belief, subject, context)
) STRICT;

CREATE TABLE evidence (
	key   TEXT PRIMARY KEY,
	time  INTEGER NOT NULL,
	tally INTEGER NOT NULL REFERENCES tallies,
	yes   REAL NOT NULL,
	no    REAL NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT;
`, `
-- Records now only wait in their table until they are packed, and leave its id, tool, action and cause empty.
-- Those of version 1 are packed in the background, after which their index goes.
DROP TABLE hours;

CREATE TABLE blocks (
	last     INTEGER PRIMARY KEY, -- none of its records has a higher number
	earliest INTEGER NOT NULL,
	latest   INTEGER NOT NULL,
	outlines BLOB NOT NULL,
	contents BLOB NOT NULL
) STRICT;

-- The blocks that have records of each session, and the latest time among them.
CREATE TABLE sessions (name TEXT, block INTEGER, latest INTEGER NOT NULL, PRIMARY KEY (name, block)) STRICT, WITHOUT ROWID;

-- What a session's records up to seq, of which there are so many, have left. Any may be deleted.
CREATE TABLE checkpoints (session TEXT NOT NULL, seq INTEGER NOT NULL, records INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (session, seq)) STRICT;
`}

// hasBlocks reports whether the store is past version 1, which a reader must take as it finds it.
func (s *Store) hasBlocks(db rowQuerier) (bool, error) {
	if s.upgraded.Load() {
		return true, nil
	}
	version, err := schemaVersion(db)
	if version > 1 {
		s.upgraded.Store(true)
	}
	return version > 1, err
}

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func schemaVersion(db rowQuerier) (int, error) {
	var version, tables int
	err := db.QueryRowContext(context.Background(), `SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version`).Scan(&version, &tables)
	switch {
	case err != nil:
		return 0, err
	case version > len(migrations):
		return 0, fmt.Errorf("a newer bdsl wrote it (schema %d; this one reads up to %d), so upgrade bdsl", version, len(migrations))
	case version <= 0 && tables > 0:
		return 0, errors.New("it is another program's database")
	}
	return version, nil
}

func (w *writer) migrate() error {
	found, err := schemaVersion(w.conn)
	if err != nil || found == len(migrations) {
		return err
	}
	if err := w.exec(`PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	err = w.transact(synced, func() error {
		version, err := schemaVersion(w.conn) // again, since another process may have got here first
		for ; err == nil && version < len(migrations); version++ {
			err = w.exec(fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[version], version+1))
		}
		return err
	})
	if err == nil && found > 0 {
		signal(w.packDue)
	}
	return err
}
