package taint

import (
	"slices"
	"sync"
)

// A hashSet is an open-addressed table, which for keys that are already hashes is several times faster than a map.
type hashSet struct {
	ordered []Hash
	slots   []Hash // 0 is an empty slot
}

const (
	fewestSlots    = 1 << 6
	mostKeptHashes = 1 << 15 // a larger set is not worth its memory in the pool
)

var sets sync.Pool

func borrowSet() *hashSet {
	if s, ok := sets.Get().(*hashSet); ok {
		return s
	}
	return &hashSet{}
}

// release returns the hashes in the order in which they were added. The set must not be used again.
func (s *hashSet) release() []Hash {
	hashes := append([]Hash(nil), s.ordered...)
	if len(hashes) <= mostKeptHashes {
		s.ordered, s.slots = s.ordered[:0], s.slots[:0]
		sets.Put(s)
	}
	return hashes
}

func (s *hashSet) add(h Hash) (added bool) {
	if 2*len(s.ordered) >= len(s.slots) {
		size := max(8*len(s.slots), fewestSlots)
		s.slots = slices.Grow(s.slots[:0], size)[:size]
		clear(s.slots)
		for _, old := range s.ordered {
			s.place(old)
		}
	}
	if added = s.place(h); added {
		s.ordered = append(s.ordered, h)
	}
	return added
}

func (s *hashSet) place(h Hash) (added bool) {
	mask := uint64(len(s.slots) - 1)
	i := h & mask
	for s.slots[i] != 0 && s.slots[i] != h {
		i = (i + 1) & mask
	}
	added, s.slots[i] = s.slots[i] == 0, h
	return added
}
