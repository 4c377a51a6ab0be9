package store

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A row is a record as it is stored.
type row struct {
	seq, micros int64
	session     string
	expired     bool // only its change is left, for a session that goes on
	outline

	body, change []byte
	decoded      *engine.Record
}

// An outline is as much more of a record as it takes to pick it or to count it.
// Outlines are kept and not sums, since a later answer changes what a stop counts as, and a report may start anywhere.
type outline struct {
	id   string   // see shortID
	used [5]int64 // the bits of a turn's price, and its four counts of tokens
	kind *kind
}

// A kind is what many records have in common.
type kind struct {
	Type     string           `json:"type"`
	Shadow   bool             `json:"shadow,omitzero"`
	Tool     string           `json:"tool,omitzero"`
	Decision string           `json:"decision,omitzero"`
	Model    string           `json:"model,omitzero"`
	Models   []wire.Candidate `json:"models,omitzero"`
	Approve  *bool            `json:"approve,omitzero"`
	Correct  *bool            `json:"correct,omitzero"`
	Withdraw bool             `json:"withdraw,omitzero"`

	Action  string        `json:"action,omitzero"`
	Cause   string        `json:"cause,omitzero"`
	Rule    string        `json:"rule,omitzero"`
	Chosen  string        `json:"chosen,omitzero"`
	Would   *wire.Verdict `json:"would,omitzero"`
	Managed *wire.Verdict `json:"managed,omitzero"`
}

func outlineOf(r *engine.Record) outline {
	e, reply := &r.Event, &r.Reply
	return outline{
		id:   shortID(e.Session, e.ID),
		used: [...]int64{int64(math.Float64bits(e.USD)), int64(e.InputTokens), int64(e.OutputTokens), int64(e.CacheRead), int64(e.CacheWrite)},
		kind: &kind{
			e.Type, e.Shadow, e.Tool, e.Decision, e.Model, e.Models, e.Approve, e.Correct, e.Withdraw,
			reply.Action, reply.Cause, reply.Rule, reply.Model, reply.Would.Unreasoned(), reply.Managed.Unreasoned(),
		},
	}
}

// showOutline sets the fields of a record that the row has outside its contents.
func (r *row) showOutline(in *engine.Record) {
	e, reply, k := &in.Event, &in.Reply, r.kind
	in.Seq, in.Time, e.Session, e.ID = r.seq, time.UnixMicro(r.micros).UTC(), r.session, r.id
	e.USD, e.InputTokens, e.OutputTokens, e.CacheRead, e.CacheWrite =
		math.Float64frombits(uint64(r.used[0])), int(r.used[1]), int(r.used[2]), int(r.used[3]), int(r.used[4])
	e.Type, e.Shadow, e.Tool, e.Decision, e.Model, e.Models = k.Type, k.Shadow, k.Tool, k.Decision, k.Model, k.Models
	e.Approve, e.Correct, e.Withdraw = k.Approve, k.Correct, k.Withdraw
	reply.Action, reply.Cause, reply.Rule, reply.Model, reply.Would, reply.Managed = k.Action, k.Cause, k.Rule, k.Chosen, k.Would, k.Managed
}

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
	if err == nil {
		r.outline = outlineOf(record)
	}
	return err
}

// shortID keeps ids apart in eight bytes. One that is also its session's name stays so.
func shortID(session, id string) string {
	if len(id) < 8 || id == session {
		return id
	}
	return string(binary.LittleEndian.AppendUint64(nil, xxhash.Sum64String(id)))
}

func (r *row) hasID(id string) bool { return r.id == shortID(r.session, id) }
