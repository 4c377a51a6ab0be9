package session

import (
	"maps"
	"slices"
)

// sightings holds the values that a source has seen, and for each the index of its first origin.
// Those from before the latest snapshot are a sorted list, which takes no time to restore and little room.
type sightings struct {
	Values  Hashes
	Origins Words
	newer   map[uint64]uint32
}

func (s *sightings) origin(value uint64) (index uint32, seen bool) {
	if i, found := slices.BinarySearch(s.Values, value); found {
		return s.Origins[i], true
	}
	index, seen = s.newer[value]
	return index, seen
}

func (s *sightings) has(value uint64) bool {
	_, seen := s.origin(value)
	return seen
}

// sorted returns the same sightings, all in the list.
func (s *sightings) sorted() sightings {
	size, older := len(s.Values)+len(s.newer), 0
	all := sightings{Values: make(Hashes, 0, size), Origins: make(Words, 0, size)}
	takeOlder := func(end int) {
		all.Values, all.Origins, older = append(all.Values, s.Values[older:end]...), append(all.Origins, s.Origins[older:end]...), end
	}
	for _, value := range slices.Sorted(maps.Keys(s.newer)) {
		end, _ := slices.BinarySearch(s.Values, value)
		takeOlder(end)
		all.Values, all.Origins = append(all.Values, value), append(all.Origins, s.newer[value])
	}
	takeOlder(len(s.Values))
	return all
}
