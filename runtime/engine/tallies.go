package engine

import (
	"iter"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/belief"
)

// tallies sums evidence by belief, subject and recorded context, all by name, so that it outlives
// any policy. The key spells those out, which takes a fraction of the memory of a map for each.
type tallies map[string]belief.Counts

// separator is in no name or value, since JSON and BDSL hold only valid UTF-8.
const separator = "\xff"

// Sums are tallies in the form that an engine learns them, which is much smaller. The zero value is empty.
type Sums struct {
	fitted tallies // the kinds that models are fitted to
	shapes map[topic][]precedent
}

// Add counts a tally.
func (s *Sums) Add(t Tally) {
	if t.Kind == Shape {
		if about := (topic{t.Belief, t.Context[shapeKey]}); t.Yes+t.No != 0 {
			put(&s.shapes, about, append(s.shapes[about], precedentOf(t)))
		}
		return
	} else if s.fitted == nil {
		s.fitted = tallies{}
	}
	s.fitted.count(t.current().key(), belief.Counts{Yes: t.Yes, No: t.No})
}

func summed(list []Tally) Sums {
	sums := Sums{fitted: make(tallies, len(list))}
	for _, t := range list {
		sums.Add(t)
	}
	return sums
}

func tallied(list []Tally) tallies { return summed(list).fitted }

func (t Tally) key() string {
	names := make([]string, 0, 32)
	for name := range t.Context {
		names = append(names, name)
	}
	slices.Sort(names)
	parts := append(make([]string, 0, 64), t.Belief, t.Subject)
	for _, name := range names {
		parts = append(parts, name, t.Context[name])
	}
	return strings.Join(parts, separator)
}

func (sums tallies) count(key string, more belief.Counts) {
	sums[key] = belief.Counts{Yes: sums[key].Yes + more.Yes, No: sums[key].No + more.No}
}

// A sum is one entry of tallies.
type sum struct {
	subject string
	context wire.Features // good until the next is yielded
	belief.Counts
}

// of yields the sums of one belief.
func (sums tallies) of(name string) iter.Seq[sum] {
	return func(yield func(sum) bool) {
		var s sum
		prefix := name + separator
		for key, counts := range sums {
			rest, matches := strings.CutPrefix(key, prefix)
			if !matches {
				continue
			}
			s.subject, rest, _ = strings.Cut(rest, separator)
			for s.context, s.Counts = s.context[:0], counts; rest != ""; {
				var f wire.Feature
				f.Name, rest, _ = strings.Cut(rest, separator)
				f.Value, rest, _ = strings.Cut(rest, separator)
				s.context = append(s.context, f)
			}
			if !yield(s) {
				return
			}
		}
	}
}
