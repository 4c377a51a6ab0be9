package openclaw

import (
	"cmp"
	"database/sql"
	"fmt"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/pi"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Transcripts is how OpenClaw keeps them: as pi's rows, in files or in a database.
var Transcripts = transcript.Format{
	Host:    Name,
	Masks:   wire.MasksAll,
	History: func(home install.Home) string { return filepath.Join(folder(home), "agents") },
	Table:   "transcript_events",
	Batches: databaseBatches,
}

// databaseBatches yields the sessions of an OpenClaw database.
func databaseBatches(f transcript.File, db *sql.DB, yield func(replay.Batch) bool) bool {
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
		more = yield(transcript.Family(related, parents))
	}
	if more && err != nil {
		return yield(replay.Failed(f.Problem(err)))
	}
	return more
}

type storedEvent struct {
	number     int
	text       []byte
	compressed []byte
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

func storedEvents(db *sql.DB, each func(session string, event storedEvent) bool) error {
	var compressed sql.NullString // older versions lack the column
	if err := db.QueryRow(`SELECT max(CASE name WHEN 'event_zstd' THEN name END) FROM pragma_table_info('transcript_events')`).
		Scan(&compressed); err != nil {
		return err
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
