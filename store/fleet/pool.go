package fleet

import (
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
		for key, tally := range fit {
			tally = capped(tally, f.Cap)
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
		f.view.Others += tally.Yes + tally.No
	}
	f.view.Members, f.view.Pooled = len(f.digests), digest(text)
	f.local.SetPooled(pooled, unfit)
	return nil
}

// capped keeps a tally's proportions.
func capped(t engine.Tally, limit float64) engine.Tally {
	if total := t.Yes + t.No; total > limit {
		t.Yes, t.No = t.Yes/total*limit, t.No/total*limit
	}
	return t
}

// sums are tallies by context.
type sums map[string]engine.Tally

// project sums the tallies that the policy counts, and returns the others as they are.
// Usage is each member's own, and so are shapes, which may name private things.
func project(tallies []engine.Tally, projection func(engine.Tally) (engine.Tally, bool)) (projected sums, unfit []engine.Tally) {
	projected = sums{}
	for _, tally := range tallies {
		if tally = tally.Classified(); tally.Kind == engine.Usage || tally.Kind == engine.Shape || !store.ValidCounts(tally) {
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
