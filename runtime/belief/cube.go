package belief

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A cube scores every cell of every structure in one descent through the features.
// At each feature a cell either splits by that feature's value or forgets it, which
// merges contexts, so the work shrinks on both sides. A cell that a feature does not
// split is scored once for both choices, and a lone context once for all that remain.
type cube struct {
	likelihood *likelihood
	levels     []level
}

// A level is the state of the descent before one feature.
type level struct {
	suffixes      []suffix  // the distinct values of the features from here on, in order
	scores        []float64 // by choice among the earlier features; true of any choice among the rest
	merged, spare []group
}

type suffix struct {
	value uint16
	rest  int32 // index into the next level's suffixes
}

// A group is the contexts of a cell that share a suffix.
type group struct {
	suffix int32
	Counts
}

// logLikelihoods returns the log marginal likelihood of distinct contexts under each structure.
func (m *model) logLikelihoods(seen []entry) []float64 {
	c := cube{m.likelihood, make([]level, m.features+1)}
	for f := range c.levels {
		c.levels[f].scores = make([]float64, 1<<f)
	}
	if len(seen) > 0 {
		c.descend(c.number(m, seen), 0, 0, 0)
	}
	for f := range m.features {
		floats.Add(c.levels[f+1].scores[:1<<f], c.levels[f].scores)
		floats.Add(c.levels[f+1].scores[1<<f:], c.levels[f].scores)
	}
	return c.levels[m.features].scores
}

// number fills in each level's suffixes, and returns the contexts as sorted groups of the first.
func (c *cube) number(m *model, seen []entry) []group {
	type numbered struct {
		*entry
		suffix
	}
	contexts := make([]numbered, len(seen))
	for i := range seen {
		contexts[i].entry = &seen[i]
	}
	for f := m.features - 1; f >= 0; f-- {
		for i := range contexts {
			contexts[i].value = m.value(&contexts[i].key, f)
		}
		slices.SortFunc(contexts, func(a, b numbered) int { return cmp.Or(int(a.value)-int(b.value), int(a.rest-b.rest)) })
		var distinct []suffix
		for i, context := range contexts {
			if i == 0 || context.suffix != distinct[len(distinct)-1] {
				distinct = append(distinct, context.suffix)
			}
			contexts[i].rest = int32(len(distinct) - 1)
		}
		c.levels[f].suffixes = distinct
	}
	groups := make([]group, len(contexts))
	for i, context := range contexts {
		groups[i] = group{context.rest, context.Counts}
	}
	return groups
}

// descend scores a cell, whose sorted groups it overwrites. Of the features before f,
// those in chosen are in the structure, and those in either make no difference to this cell.
func (c *cube) descend(cell []group, f int, chosen, either uint) {
	at := &c.levels[f]
	if len(cell) == 1 {
		score := c.likelihood.log(cell[0].Counts)
		for subset := either; subset != 0; subset = (subset - 1) & either {
			at.scores[chosen|subset] += score
		}
		at.scores[chosen] += score
		return
	}
	at.merged = at.merged[:0]
	for rest := cell; len(rest) > 0; {
		value, size := at.suffixes[rest[0].suffix].value, 0
		for ; size < len(rest) && at.suffixes[rest[size].suffix].value == value; size++ {
			rest[size].suffix = at.suffixes[rest[size].suffix].rest
		}
		if size == len(cell) {
			c.descend(cell, f+1, chosen, either|1<<f)
			return
		}
		at.merged, at.spare = merge(at.spare[:0], at.merged, rest[:size]), at.merged
		c.descend(rest[:size], f+1, chosen|1<<f, either)
		rest = rest[size:]
	}
	c.descend(at.merged, f+1, chosen, either)
}

func merge(out, a, b []group) []group {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].suffix < b[0].suffix:
			out, a = append(out, a[0]), a[1:]
		case a[0].suffix > b[0].suffix:
			out, b = append(out, b[0]), b[1:]
		default:
			out, a, b = append(out, group{a[0].suffix, a[0].Plus(b[0].Counts)}), a[1:], b[1:]
		}
	}
	return append(append(out, a...), b...)
}
