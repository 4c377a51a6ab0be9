package store

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// outlineVersion is part of the checksum, so that outlines in any other encoding are made again.
const outlineVersion = 1

// An outline is as much of a record as it takes to pick it or to count it.
type outline struct {
	seq, micros int64
	session, id string
	kind        *engine.Record // shared by all that differ only in the other fields
	used        usage
}

// usage is the bits of a turn's price, and its four counts of tokens.
type usage [5]int64

func kindOf(r *engine.Record) *engine.Record {
	e, reply := &r.Event, &r.Reply
	return &engine.Record{
		Event: wire.Event{
			Type: e.Type, Shadow: e.Shadow, Tool: e.Tool, Decision: e.Decision, Model: e.Model, Models: e.Models,
			Approve: e.Approve, Correct: e.Correct, Withdraw: e.Withdraw,
		},
		Reply: wire.Reply{
			Action: reply.Action, Cause: reply.Cause, Rule: reply.Rule, Model: reply.Model,
			Would: reply.Would.Unreasoned(), Managed: reply.Managed.Unreasoned(),
		},
	}
}

// shortID keeps ids apart in eight bytes. One that is also its session's name stays so.
func shortID(session, id string) string {
	if len(id) < 8 || id == session {
		return id
	}
	return string(binary.LittleEndian.AppendUint64(nil, xxhash.Sum64String(id)))
}

// record returns the outline as a record, which lasts until the next of its kind is asked for.
func (o *outline) record() *engine.Record {
	r, e := o.kind, &o.kind.Event
	r.Seq, r.Time, e.Session, e.ID = o.seq, time.UnixMicro(o.micros).UTC(), o.session, o.id
	e.USD, e.InputTokens, e.OutputTokens, e.CacheRead, e.CacheWrite =
		math.Float64frombits(uint64(o.used[0])), int(o.used[1]), int(o.used[2]), int(o.used[3]), int(o.used[4])
	return r
}

// An outliner encodes records one after another, as varints. A number or a time is its difference from the last.
// A text is 0, its length and its bytes the first time, and after that its number.
type outliner struct {
	data        []byte
	seq, micros int64
	texts       map[string]int64
}

func (w *outliner) add(r *engine.Record) error {
	kind, err := wirejson.Marshal(kindOf(r))
	e, micros := &r.Event, r.Time.UnixMicro()
	w.numbers(r.Seq-w.seq, micros-w.micros)
	w.seq, w.micros = r.Seq, micros
	w.text(e.Session)
	w.text(shortID(e.Session, e.ID))
	w.text(string(kind))
	if e.Type == wire.Usage {
		w.numbers(int64(math.Float64bits(e.USD)), int64(e.InputTokens), int64(e.OutputTokens), int64(e.CacheRead), int64(e.CacheWrite))
	}
	return err
}

func (w *outliner) numbers(numbers ...int64) {
	for _, n := range numbers {
		w.data = binary.AppendVarint(w.data, n)
	}
}

func (w *outliner) text(text string) {
	known := w.texts[text]
	if w.numbers(known); known == 0 {
		w.numbers(int64(len(text)))
		w.data, w.texts[text] = append(w.data, text...), int64(len(w.texts)+1)
	}
}

func (w *outliner) finish() []byte { return append(w.data, checksum(w.data)...) }

func checksum(data []byte) []byte {
	return binary.LittleEndian.AppendUint64(nil, xxhash.Sum64(data)+outlineVersion)
}

// decodeOutlines returns nil unless data is whole.
func decodeOutlines(data []byte) []outline {
	end := len(data) - len(checksum(nil))
	if end < 0 || !bytes.Equal(data[end:], checksum(data[:end])) {
		return nil
	}
	at, all, texts := 0, string(data), []string{""}
	number := func() int64 {
		n, size := binary.Varint(data[at:])
		at += size
		return n
	}
	text := func() int {
		if known := number(); known > 0 {
			return int(known)
		}
		size := int(number())
		texts, at = append(texts, all[at:at+size]), at+size
		return len(texts) - 1
	}
	outlines, kinds := make([]outline, 0, stretchLength), map[int]*engine.Record{}
	for o := (outline{}); at < end; outlines = append(outlines, o) {
		o = outline{seq: o.seq + number(), micros: o.micros + number()}
		session, id, kind := text(), text(), text()
		o.session, o.id, o.kind = texts[session], texts[id], kinds[kind]
		if o.kind == nil {
			if wirejson.Unmarshal([]byte(texts[kind]), &o.kind) != nil {
				return nil
			}
			kinds[kind] = o.kind
		}
		if o.kind.Event.Type == wire.Usage {
			o.used = usage{number(), number(), number(), number(), number()}
		}
	}
	return outlines
}
