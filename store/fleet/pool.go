package fleet

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

// pool sums the copies of the members' rows, one at a time, and hands the others' part to the daemon.
func (f *Fleet) pool() error {
	everyone, others := sums{}, sums{}
	var unfit []engine.Tally
	f.view.Others = 0
	// In a fixed order, so that every member rounds alike.
	for _, id := range slices.Sorted(maps.Keys(f.digests)) {
		row, err := f.local.Store.Note(talliesNote + id)
		if err != nil {
			return err
		}
		var tallies []engine.Tally
		if row != nil && wirejson.Unmarshal(row, &tallies) != nil {
			f.local.Log.Warn("ignoring a fleet member whose counts cannot be read", "member", id)
			continue
		}
		fit, rest := project(tallies, f.local.Project)
		if id != f.id {
			unfit = append(unfit, rest...)
		}
		for key, tally := range fit.capped(f.Cap) {
			everyone.add(key, tally)
			if id != f.id {
				others.add(key, tally)
			}
		}
	}
	text, err := everyone.encode()
	if err != nil {
		return err
	}
	pooled := others.sorted()
	for _, tally := range pooled {
		f.view.Others += tally.Cases()
	}
	f.view.Members, f.view.Pooled = len(f.digests), digest(text)
	f.local.SetPooled(pooled, unfit)
	return nil
}

// capped lets each context count for at most limit cases. The latest count first, and those of one date keep their proportions.
func (s sums) capped(limit float64) sums {
	type period struct {
		cell string
		date int64
	}
	periodOf := func(t engine.Tally) period { return period{contextKey(t.Cell()), t.Date().UnixMicro()} }
	cases := map[period]float64{}
	for _, t := range s.sorted() {
		cases[periodOf(t)] += t.Cases()
	}
	kept, used := map[period]float64{}, map[string]float64{}
	for _, p := range slices.SortedFunc(maps.Keys(cases), func(a, b period) int { return cmp.Compare(b.date, a.date) }) {
		kept[p] = max(0, min(cases[p], limit-used[p.cell]))
		used[p.cell] += cases[p]
	}
	capped := sums{}
	for key, t := range s {
		p := periodOf(t)
		if kept[p] < cases[p] {
			t.Yes, t.No = t.Yes/cases[p]*kept[p], t.No/cases[p]*kept[p]
		}
		if kept[p] > 0 {
			capped[key] = t
		}
	}
	return capped
}

// sums are tallies by context.
type sums map[string]engine.Tally

// project sums the tallies that the policy counts, and returns the others as they are.
// Shapes are each member's own, since they may name private things.
func project(tallies []engine.Tally, projection func(engine.Tally) (engine.Tally, bool)) (projected sums, unfit []engine.Tally) {
	projected = sums{}
	for _, tally := range tallies {
		if tally = tally.Classified(); tally.Kind == engine.Shape || !store.ValidCounts(tally) {
			continue
		}
		if seen, ok := projection(tally); ok {
			projected.add(contextKey(seen), seen)
		} else {
			unfit = append(unfit, tally)
		}
	}
	return projected, unfit
}

func contextKey(t engine.Tally) string {
	t.Yes, t.No = 0, 0
	key, _ := wirejson.Marshal(t) // only counts can fail to encode
	return string(key)
}

func (s sums) add(key string, t engine.Tally) {
	t.Yes, t.No = t.Yes+s[key].Yes, t.No+s[key].No
	s[key] = t
}

func (s sums) sorted() []engine.Tally {
	tallies := make([]engine.Tally, 0, len(s))
	for _, key := range slices.Sorted(maps.Keys(s)) {
		tallies = append(tallies, s[key])
	}
	return tallies
}

func (s sums) encode() ([]byte, error) { return wirejson.Marshal(s.sorted()) }

func digest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}
