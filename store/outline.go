package store

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// outlineVersion is part of the checksum, so that outlines in any other encoding are made again.
const outlineVersion = 2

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

// An outliner encodes consecutive records, as varints. A time is its difference from the last.
// A text is 0, its length and its bytes the first time, and after that its number.
type outliner struct {
	data   []byte
	micros int64
	texts  map[string]int64
}

func (w *outliner) add(r *engine.Record) error {
	kind, err := wirejson.Marshal(kindOf(r))
	e, micros := &r.Event, r.Time.UnixMicro()
	w.numbers(micros - w.micros)
	w.micros = micros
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

// sealed appends a checksum, which also covers the number of the record before the first.
func sealed(data []byte, after int64) []byte {
	return binary.LittleEndian.AppendUint64(data, checksum(data, after))
}

func checksum(data []byte, after int64) uint64 {
	return xxhash.Sum64(data) + uint64(after)<<8 + outlineVersion
}

// decodeOutlines returns nil unless data is whole, and was sealed for the same place in the log.
func decodeOutlines(data []byte, after int64) []outline {
	end := len(data) - 8
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) != checksum(data[:end], after) {
		return nil
	}
	at, all, texts, torn := 0, string(data), []string{""}, false
	number := func() int64 {
		n, size := binary.Varint(data[at:end])
		at, torn = at+max(0, size), torn || size <= 0
		return n
	}
	text := func() int {
		if known := number(); known > 0 && known < int64(len(texts)) {
			return int(known)
		}
		size := number()
		if torn = torn || size < 0 || size > int64(end-at); torn {
			return 0
		}
		texts, at = append(texts, all[at:at+int(size)]), at+int(size)
		return len(texts) - 1
	}
	outlines, kinds := make([]outline, 0, stretchLength), map[int]*engine.Record{}
	for o := (outline{seq: after}); at < end; outlines = append(outlines, o) {
		o = outline{seq: o.seq + 1, micros: o.micros + number()}
		session, id, kind := text(), text(), text()
		if o.session, o.id, o.kind = texts[session], texts[id], kinds[kind]; o.kind == nil {
			o.kind = new(engine.Record)
			kinds[kind], torn = o.kind, torn || wirejson.Unmarshal([]byte(texts[kind]), o.kind) != nil
		}
		if o.kind.Event.Type == wire.Usage {
			o.used = usage{number(), number(), number(), number(), number()}
		}
		if torn {
			return nil
		}
	}
	return outlines
}
