package store

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

// A block is consecutive rows, compressed together: alone, a record has too little in it that repeats.
//
// Before compression, a number is a varint, and a string of bytes follows its length. An outline is the row's number and
// time as differences from the last, whether it has expired, its session, id and kind as texts, and its usage if it is of
// that type. A text is 0 and a string the first time, and after that its number. The contents are every body, then every change.
type block struct{ outlines, contents []byte }

// Only bad options could fail either.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(256<<10), zstd.WithLowerEncoderMem(true), zstd.WithAllLitEntropyCompression(true))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil)
		return d
	})
)

var errBadBlock = fmt.Errorf("%w: a block of records cannot be read", ErrDamaged)

func encodeBlock(rows []row) (block, error) {
	var bodySize, changeSize int
	for i := range rows {
		bodySize, changeSize = bodySize+len(rows[i].body)+4, changeSize+len(rows[i].change)+4
	}
	outlines, bodies, changes := []byte{}, make([]byte, 0, bodySize), make([]byte, 0, changeSize)
	known := map[string]int64{}
	number := func(n int64) { outlines = binary.AppendVarint(outlines, n) }
	text := func(text string) {
		if number(known[text]); known[text] == 0 {
			outlines, known[text] = appendString(outlines, text), int64(len(known)+1)
		}
	}
	last := &row{}
	for i := range rows {
		r := &rows[i]
		if err := r.sketch(); err != nil {
			return block{}, err
		}
		kind, err := wirejson.Marshal(r.kind)
		if err != nil {
			return block{}, err
		}
		number(r.seq - last.seq)
		number(r.micros - last.micros)
		if r.expired {
			number(1)
		} else {
			number(0)
		}
		text(r.session)
		text(r.id)
		text(string(kind))
		if r.kind.Type == wire.Usage {
			for _, n := range r.used {
				number(n)
			}
		}
		bodies, changes, last = appendString(bodies, r.body), appendString(changes, r.change), r
	}
	z := compressor()
	return block{z.EncodeAll(outlines, nil), z.EncodeAll(changes, z.EncodeAll(bodies, nil))}, nil // apart, as changes are mostly hashes
}

func appendString[S string | []byte](data []byte, s S) []byte {
	return append(binary.AppendVarint(data, int64(len(s))), s...)
}

// An unpacker decodes one block after another. What it gives lasts until the next.
type unpacker struct {
	rows   []row
	buffer []byte
	kinds  map[string]*kind
	texts  []blockText

	rest []byte // of buffer
	torn bool
}

type blockText struct {
	text string
	kind *kind // once it has been read as one
}

const keptKinds = 4096

// outlines returns a block's rows without their contents.
func (u *unpacker) outlines(data []byte) ([]row, error) {
	u.open(data)
	if u.kinds == nil || len(u.kinds) > keptKinds {
		u.kinds = map[string]*kind{}
	}
	all := string(u.rest)
	text := func() *blockText {
		if known := u.number(); known > 0 && known <= int64(len(u.texts)) {
			return &u.texts[known-1]
		}
		size := len(u.string())
		end := len(all) - len(u.rest)
		u.texts = append(u.texts, blockText{text: all[end-size : end]})
		return &u.texts[len(u.texts)-1]
	}
	u.rows, u.texts = u.rows[:0], u.texts[:0]
	for seq, micros := int64(0), int64(0); len(u.rest) > 0 && !u.torn; {
		u.rows = append(u.rows, row{})
		r := &u.rows[len(u.rows)-1]
		seq, micros = seq+u.number(), micros+u.number()
		r.seq, r.micros, r.expired = seq, micros, u.number() != 0
		r.session = text().text
		r.id = text().text
		if r.kind = u.kindOf(text()); r.kind.Type == wire.Usage {
			r.used = [...]int64{u.number(), u.number(), u.number(), u.number(), u.number()}
		}
	}
	u.torn = u.torn || len(u.rows) == 0
	return u.rows, u.err()
}

func (u *unpacker) kindOf(t *blockText) *kind {
	if t.kind == nil {
		if t.kind = u.kinds[t.text]; t.kind == nil {
			t.kind = new(kind)
			u.kinds[t.text], u.torn = t.kind, u.torn || wirejson.Unmarshal([]byte(t.text), t.kind) != nil
		}
	}
	return t.kind
}

// fill gives the latest block's rows their contents.
func (u *unpacker) fill(contents []byte) error {
	u.open(contents)
	for i := range u.rows {
		u.rows[i].body = u.string()
	}
	for i := range u.rows {
		u.rows[i].change = u.string()
	}
	return u.err()
}

func (u *unpacker) open(data []byte) {
	var err error
	u.buffer, err = decompressor().DecodeAll(data, u.buffer[:0])
	u.rest, u.torn = u.buffer, err != nil
}

func (u *unpacker) err() error {
	if u.torn {
		return errBadBlock
	}
	return nil
}

func (u *unpacker) number() int64 {
	n, size := binary.Varint(u.rest)
	u.rest, u.torn = u.rest[max(0, size):], u.torn || size <= 0
	return n
}

func (u *unpacker) string() (s []byte) {
	size := u.number()
	if u.torn = u.torn || size < 0 || size > int64(len(u.rest)); !u.torn {
		s, u.rest = u.rest[:size], u.rest[size:]
	}
	return s
}
