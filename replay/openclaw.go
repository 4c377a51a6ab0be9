package replay

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
	_ "modernc.org/sqlite" // the driver
)

const sqliteMagic = "SQLite format 3\x00"

var errNoTranscripts = errors.New("the database has no table of OpenClaw transcripts")

// databaseBatches yields the sessions of an OpenClaw database, which it only reads.
func (f file) databaseBatches(yield func(batch) bool) bool {
	var (
		session string
		pending []storedEvent
		more    = true
	)
	flush := func() {
		if id, events := session, pending; len(events) > 0 {
			more, pending = yield(func() ([]*Session, []*Problem) { return f.decodeStored(id, events) }), nil
		}
	}
	err := f.storedEvents(func(id string, event storedEvent) bool {
		if id != session {
			flush()
		}
		session, pending = id, append(pending, event)
		return more
	})
	if more {
		flush()
	}
	// An agent's folder holds other databases too.
	if more && err != nil && (!f.stray || !errors.Is(err, errNoTranscripts)) {
		return yield(failed(f.problem(err)))
	}
	return more
}

type storedEvent struct {
	line
	compressed []byte
}

func (f file) storedEvents(each func(session string, event storedEvent) bool) error {
	path, err := filepath.Abs(f.path)
	if err != nil {
		return err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(5000)"}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return err
	}
	defer db.Close()

	var columns int
	var compressed sql.NullString // older versions lack the column
	if err := db.QueryRow(`SELECT count(*), max(CASE name WHEN 'event_zstd' THEN name END) FROM pragma_table_info('transcript_events')`).
		Scan(&columns, &compressed); err != nil {
		return err
	}
	if columns == 0 {
		return errNoTranscripts
	}
	rows, err := db.Query(`SELECT session_id, seq, event_json, ` + cmp.Or(compressed.String, "NULL") + ` FROM transcript_events ORDER BY session_id, seq`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var session string
		var event storedEvent
		if err := rows.Scan(&session, &event.number, &event.text, &event.compressed); err != nil || !each(session, event) {
			return err
		}
	}
	return rows.Err()
}

func (f file) decodeStored(session string, events []storedEvent) ([]*Session, []*Problem) {
	unpacker, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxLine))
	if err != nil {
		return failed(f.problem(err))()
	}
	defer unpacker.Close()
	r := newTranscriptReader(f)
	r.current = r.conversation("pi", session)
	r.current.Source = "openclaw"
	for _, event := range events {
		if len(event.text) == 0 {
			if event.text, err = unpacker.DecodeAll(event.compressed, nil); err != nil {
				r.line = event.number
				r.problems = r.note(r.problems, fmt.Errorf("session %s: %w", session, err))
				continue
			}
		}
		r.read(event.line)
	}
	return r.finish()
}
