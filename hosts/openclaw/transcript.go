package openclaw

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	_ "modernc.org/sqlite" // the driver

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/pi"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/inspect/replay"
)

// Transcripts is how OpenClaw keeps them: as pi's rows, in files or in a database.
var Transcripts = transcript.Format{
	Host:    Name,
	History: func(home install.Home) string { return filepath.Join(folder(home), "agents") },
	Magic:   "SQLite format 3\x00",
	Batches: databaseBatches,
}

var errNoTranscripts = errors.New("the database has no table of OpenClaw transcripts")

// databaseBatches yields the sessions of an OpenClaw database, which it only reads.
func databaseBatches(f transcript.File, yield func(replay.Batch) bool) bool {
	db, err := openDatabase(f.Path)
	if err != nil {
		return yield(replay.Failed(f.Problem(err)))
	}
	defer db.Close()
	parents, err := storedParents(db)
	if err != nil {
		return yield(replay.Failed(f.Problem(err)))
	}
	var (
		session string
		pending []storedEvent
		more    = true
		related []replay.Batch // parents and children, which are decoded together
	)
	flush := func() {
		id, events := session, pending
		decoded := func() ([]*replay.Session, []*replay.Problem) { return decodeStored(f, id, events) }
		if _, isRelated := parents[id]; isRelated {
			related = append(related, decoded)
		} else if len(events) > 0 {
			more = yield(decoded)
		}
		pending = nil
	}
	err = storedEvents(db, func(id string, event storedEvent) bool {
		if id != session {
			flush()
		}
		session, pending = id, append(pending, event)
		return more
	})
	if more {
		flush()
	}
	if more && related != nil {
		more = yield(family(related, parents))
	}
	// An agent's folder holds other databases too.
	if more && err != nil && (!f.Stray || !errors.Is(err, errNoTranscripts)) {
		return yield(replay.Failed(f.Problem(err)))
	}
	return more
}

type storedEvent struct {
	number     int
	text       []byte
	compressed []byte
}

func openDatabase(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(5000)"}
	return sql.Open("sqlite", uri.String())
}

// storedParents has an entry for each subagent and for the session that started it: its parent, or "".
// Older versions record none.
func storedParents(db *sql.DB) (map[string]string, error) {
	rows, err := db.Query(`SELECT child.session_id, parent.session_id FROM session_windows child JOIN session_windows parent
		ON parent.session_key = child.spawned_by AND parent.created_at <= child.created_at ORDER BY parent.created_at`)
	if err != nil {
		return nil, nil //nolint:nilerr,nilnil // if the database is at fault, reading its events says so
	}
	defer rows.Close()
	parents := map[string]string{}
	for rows.Next() {
		var child, parent string
		if err := rows.Scan(&child, &parent); err != nil {
			return nil, err
		}
		if _, known := parents[parent]; !known {
			parents[parent] = ""
		}
		parents[child] = parent
	}
	return parents, rows.Err()
}

// family decodes related sessions, and starts each subagent from what its parent had done by then.
func family(members []replay.Batch, parents map[string]string) replay.Batch {
	return func() (sessions []*replay.Session, problems []*replay.Problem) {
		steps := map[string][]replay.Step{}
		for _, member := range members {
			some, more := member()
			sessions, problems = append(sessions, some...), append(problems, more...)
			for _, s := range some {
				steps[s.ID] = s.Steps
			}
		}
		for _, s := range sessions {
			first := &s.Steps[0]
			first.Parent, first.Past = parents[s.ID], steps[parents[s.ID]]
			if later := slices.IndexFunc(first.Past, func(step replay.Step) bool { return !step.Time.Before(first.Time) }); later >= 0 {
				first.Past = first.Past[:later]
			}
		}
		return sessions, problems
	}
}

func storedEvents(db *sql.DB, each func(session string, event storedEvent) bool) error {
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

func decodeStored(f transcript.File, session string, events []storedEvent) ([]*replay.Session, []*replay.Problem) {
	unpacker, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(transcript.MaxLine))
	if err != nil {
		return replay.Failed(f.Problem(err))()
	}
	defer unpacker.Close()
	r := transcript.NewReader(f)
	r.Current = r.Conversation(pi.Name, session)
	r.Current.Source = Name
	for _, event := range events {
		if len(event.text) == 0 {
			if event.text, err = unpacker.DecodeAll(event.compressed, nil); err != nil {
				r.Skip(event.number, fmt.Errorf("session %s: %w", session, err))
				continue
			}
		}
		r.Read(event.number, event.text)
	}
	return r.Finish()
}
