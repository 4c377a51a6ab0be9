package store

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A row is a record as it is stored: its outline, which is enough to pick it or to count it, and its contents.
// Outlines are kept and not sums, since a later answer changes what a stop counts as, and a report may start anywhere.
type row struct {
	seq, micros int64
	session, id string         // see shortID
	kind        *engine.Record // shared by all that differ only in the other fields
	used        usage
	expired     bool // only its change is left, for a session that goes on

	body, change []byte
	decoded      *engine.Record
}

// usage is the bits of a turn's price, and its four counts of tokens.
type usage [5]int64

// whole returns the row's record.
func (r *row) whole() (*engine.Record, error) {
	if r.decoded == nil {
		record := &engine.Record{Seq: r.seq, Time: time.UnixMicro(r.micros).UTC(), Change: append([]byte(nil), r.change...)}
		if err := decodeBody(r.body, record); err != nil {
			return nil, err
		}
		r.decoded = record
	}
	return r.decoded, nil
}

// sketch gives a row its outline, unless it came with one.
func (r *row) sketch() error {
	if r.kind != nil {
		return nil
	}
	record, err := r.whole()
	if err != nil {
		return err
	}
	e, reply := &record.Event, &record.Reply
	r.id = shortID(r.session, e.ID)
	r.used = usage{int64(math.Float64bits(e.USD)), int64(e.InputTokens), int64(e.OutputTokens), int64(e.CacheRead), int64(e.CacheWrite)}
	r.kind = &engine.Record{
		Event: wire.Event{
			Type: e.Type, Shadow: e.Shadow, Tool: e.Tool, Decision: e.Decision, Model: e.Model, Models: e.Models,
			Approve: e.Approve, Correct: e.Correct, Withdraw: e.Withdraw,
		},
		Reply: wire.Reply{
			Action: reply.Action, Cause: reply.Cause, Rule: reply.Rule, Model: reply.Model,
			Would: reply.Would.Unreasoned(), Managed: reply.Managed.Unreasoned(),
		},
	}
	return nil
}

// outline returns the row's outline as a record, which lasts until the next of its kind is asked for.
func (r *row) outline() *engine.Record {
	record, e := r.kind, &r.kind.Event
	record.Seq, record.Time, e.Session, e.ID = r.seq, time.UnixMicro(r.micros).UTC(), r.session, r.id
	e.USD, e.InputTokens, e.OutputTokens, e.CacheRead, e.CacheWrite =
		math.Float64frombits(uint64(r.used[0])), int(r.used[1]), int(r.used[2]), int(r.used[3]), int(r.used[4])
	return record
}

// shortID keeps ids apart in eight bytes. One that is also its session's name stays so.
func shortID(session, id string) string {
	if len(id) < 8 || id == session {
		return id
	}
	return string(binary.LittleEndian.AppendUint64(nil, xxhash.Sum64String(id)))
}

func (r *row) hasID(id string) bool { return r.id == shortID(r.session, id) }
