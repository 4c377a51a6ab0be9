package session

import (
	"encoding/base64"
	"encoding/binary"
	"iter"
	"slices"
)

// MaxValues is how many tainted and trusted values a session keeps.
const MaxValues = 500_000

// Taint remembers where distinctive values came from.
type Taint struct {
	Sources []string // those that have matched, in order

	// Overflowed means that values went unrecorded. Earlier ones are never pushed out.
	Overflowed bool

	values  []map[uint64]int32 // for each of Sources, the index in origins of a value's first sighting
	origins []Origin
	trusted map[uint64]struct{}
	count   int
}

// An Origin is the result in which a source saw a value.
type Origin struct {
	Source string `json:"source"`
	Tool   string `json:"tool"`
	Call   string `json:"call"`
}

// Tainted is the values that one source found in one result.
type Tainted struct {
	Origin
	Values Hashes `json:"values,omitempty"`
}

// Origins yields where a value came from, for each source that saw all of its hashes: nowhere, if the user wrote it.
func (t *Taint) Origins(hashes ...uint64) iter.Seq[Origin] {
	return func(yield func(Origin) bool) {
		if holdsAll(t.trusted, hashes) {
			return
		}
		for _, values := range t.values {
			if !holdsAll(values, hashes) {
				continue
			}
			var complete int32
			for _, hash := range hashes {
				complete = max(complete, values[hash])
			}
			if !yield(t.origins[complete]) {
				return
			}
		}
	}
}

// Trusts reports whether any prompt vouched for a value.
func (t *Taint) Trusts(hash uint64) bool {
	_, trusted := t.trusted[hash]
	return trusted
}

func holdsAll[V any](values map[uint64]V, hashes []uint64) bool {
	return !slices.ContainsFunc(hashes, func(hash uint64) bool {
		_, held := values[hash]
		return !held
	})
}

// Unseen drops the values that source has already tainted, so that a change holds only news.
func (t *Taint) Unseen(source string, values []uint64) Hashes {
	i := slices.Index(t.Sources, source)
	if i < 0 {
		return values
	}
	return slices.DeleteFunc(values, func(value uint64) bool {
		_, seen := t.values[i][value]
		return seen
	})
}

func (t *Taint) add(tainted Tainted) {
	i := slices.Index(t.Sources, tainted.Source)
	if i < 0 {
		i = len(t.Sources)
		t.Sources = append(t.Sources, tainted.Source)
		t.values = append(t.values, make(map[uint64]int32, min(len(tainted.Values), MaxValues)))
	}
	if len(tainted.Values) == 0 || t.count >= MaxValues && t.Overflowed {
		return
	}
	t.origins = append(t.origins, tainted.Origin)
	for _, value := range tainted.Values {
		if _, seen := t.values[i][value]; seen {
			continue
		}
		if t.count >= MaxValues {
			t.Overflowed = true
			return
		}
		t.values[i][value] = int32(len(t.origins) - 1)
		t.count++
	}
}

func (t *Taint) trust(values Hashes) {
	if t.trusted == nil {
		t.trusted = map[uint64]struct{}{}
	}
	for _, value := range values {
		if _, known := t.trusted[value]; !known && t.count < MaxValues {
			t.trusted[value] = struct{}{}
			t.count++
		}
	}
}

// Hashes are keyed hashes of values. They are stored packed, in base64.
type Hashes []uint64

// MarshalText implements [encoding.TextMarshaler].
func (h Hashes) MarshalText() ([]byte, error) {
	packed, err := binary.Append(nil, binary.LittleEndian, []uint64(h))
	return base64.RawStdEncoding.AppendEncode(nil, packed), err
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hashes) UnmarshalText(text []byte) error {
	packed, err := base64.RawStdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	*h = make(Hashes, len(packed)/8)
	_, err = binary.Decode(packed, binary.LittleEndian, []uint64(*h))
	return err
}
