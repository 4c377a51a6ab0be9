package engine

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/bdsl-lang/bdsl/runtime/belief"
)

// rows sums counts by context and outcome.
type rows map[string]belief.Row

func contextKey(key []byte, context []uint16, outcome uint16) []byte {
	for _, value := range context {
		key = binary.BigEndian.AppendUint16(key, value)
	}
	return binary.BigEndian.AppendUint16(key, outcome)
}

func rowsOf(bySubject map[string]rows, subject string) rows {
	if bySubject[subject] == nil {
		bySubject[subject] = rows{}
	}
	return bySubject[subject]
}

func (r rows) add(row belief.Row) {
	key := string(contextKey(nil, row.Context, row.Outcome))
	row.Yes, row.No = max(0, r[key].Yes+row.Yes), max(0, r[key].No+row.No)
	r[key] = row
}

func (r rows) merge(others ...rows) {
	for _, other := range others {
		for _, row := range other {
			r.add(row)
		}
	}
}

func (r rows) at(context []uint16, outcome int) belief.Counts {
	return r[string(contextKey(nil, context, uint16(outcome)))].Counts
}

// sorted fixes the order of a sum of floats, since equal evidence should give equal beliefs.
func (r rows) sorted() []belief.Row {
	sorted := make([]belief.Row, 0, len(r))
	for _, key := range slices.Sorted(maps.Keys(r)) {
		sorted = append(sorted, r[key])
	}
	return sorted
}

func flatten(bySubject map[string]rows) rows {
	all := rows{}
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		all.merge(bySubject[subject])
	}
	return all
}

func (r rows) weighted(w belief.Weights) rows {
	weighted := make(rows, len(r))
	for key, row := range r {
		row.Counts = w.Of(row.Counts)
		weighted[key] = row
	}
	return weighted
}

// project drops the features that are not known from a row.
func project(row belief.Row, known uint16) belief.Row {
	row.Context = appendKnown(nil, row.Context, known)
	return row
}

func (r rows) project(known uint16) rows {
	projected := make(rows, len(r))
	for _, row := range r.sorted() {
		projected.add(project(row, known))
	}
	return projected
}

func appendKnown(to, context []uint16, known uint16) []uint16 {
	for i, value := range context {
		if known&(1<<i) != 0 {
			to = append(to, value)
		}
	}
	return to
}
