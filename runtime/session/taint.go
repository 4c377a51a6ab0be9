package session

import (
	"iter"
	"slices"
)

// MaxValues is how many tainted and trusted values a session keeps.
const MaxValues = 500_000

// So many words of passages take the memory of one value, and count as one.
const wordsPerValue = 8

// Taint remembers where distinctive values came from.
type Taint struct {
	Sources []string // those that have matched, in order

	// Overflowed means that values went unrecorded. Earlier ones are never pushed out.
	Overflowed bool

	values  []sightings // for each of Sources
	origins []Origin
	read    []Tainted // with words, and no values
	trusted map[uint64]struct{}
	count   int
}

// An Origin is the result in which a source saw a value.
type Origin struct {
	Source string `json:"source"`
	Tool   string `json:"tool"`
	Call   string `json:"call"`
	From   string `json:"from,omitempty"` // what the source calls the result's origin
}

// Tainted is the values that one source found in one result.
type Tainted struct {
	Origin
	Values Hashes `json:"values,omitempty"`
	Words  Words  `json:"words,omitempty"` // of its passages; never changed, so that sessions share them
}

// Read returns the words that sources have kept of each result, in order.
func (t *Taint) Read() []Tainted { return t.read }

// Origins yields where a value came from, for each source that saw all of its hashes: nowhere, if the user wrote it.
func (t *Taint) Origins(hashes ...uint64) iter.Seq[Origin] {
	return func(yield func(Origin) bool) {
		if all(hashes, t.Trusts) {
			return
		}
		for _, values := range t.values {
			if !all(hashes, values.has) {
				continue
			}
			var complete uint32
			for _, hash := range hashes {
				origin, _ := values.origin(hash)
				complete = max(complete, origin)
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

func all(hashes []uint64, holds func(uint64) bool) bool {
	return !slices.ContainsFunc(hashes, func(hash uint64) bool { return !holds(hash) })
}

// Unseen drops the values that source has already tainted, so that a change holds only news.
func (t *Taint) Unseen(source string, values []uint64) Hashes {
	i := slices.Index(t.Sources, source)
	if i < 0 {
		return values
	}
	return slices.DeleteFunc(values, t.values[i].has)
}

func (t *Taint) add(tainted Tainted) {
	i := slices.Index(t.Sources, tainted.Source)
	if i < 0 {
		i = len(t.Sources)
		t.Sources = append(t.Sources, tainted.Source)
		t.values = append(t.values, sightings{})
	}
	t.keepWords(tainted)
	if len(tainted.Values) == 0 || t.count >= MaxValues && t.Overflowed {
		return
	}
	t.origins = append(t.origins, tainted.Origin)
	for _, value := range tainted.Values {
		if t.values[i].has(value) {
			continue
		}
		if t.count >= MaxValues {
			t.Overflowed = true
			return
		}
		put(&t.values[i].newer, value, uint32(len(t.origins)-1))
		t.count++
	}
}

func (t *Taint) keepWords(tainted Tainted) {
	switch cost := 1 + len(tainted.Words)/wordsPerValue; {
	case len(tainted.Words) == 0:
	case t.count+cost > MaxValues:
		t.Overflowed = true
	default:
		t.read = append(t.read, Tainted{Origin: tainted.Origin, Words: tainted.Words})
		t.count += cost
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
