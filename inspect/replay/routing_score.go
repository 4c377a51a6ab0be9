package replay

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Routes holds the choices for labelled prompts, by source. In JSON it is its [Routes.Figures].
type Routes map[string][]*Route

// RoutingFigures say how the router did on the prompts of one source.
type RoutingFigures struct {
	Source  string `json:"source"`
	Prompts int    `json:"prompts"`
	// The prompts answered correctly: by the chosen model, and by the best and worst models in hindsight.
	Chosen Share `json:"chosen"`
	Best   Share `json:"best"`
	Worst  Share `json:"worst"`
	// APGR is given where there are two models and a clear gap between them.
	APGR *Estimate `json:"apgr,omitempty"`
}

// An Estimate is a figure and its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// MarshalJSON implements [json.Marshaler].
func (rs Routes) MarshalJSON() ([]byte, error) { return json.Marshal(rs.Figures()) }

// Figures scores each source, in order of name.
func (rs Routes) Figures() []RoutingFigures {
	var all []RoutingFigures
	for _, source := range slices.Sorted(maps.Keys(rs)) {
		figures, right := RoutingFigures{Source: source, Prompts: len(rs[source])}, map[string]Share{}
		for _, r := range rs[source] {
			for model, a := range r.attempts {
				count := func(s Share) Share { return Share{Hits: s.Hits + int(a.score()), Of: s.Of + 1} }
				if right[model] = count(right[model]); model == r.Reply.Model {
					figures.Chosen = count(figures.Chosen)
				}
			}
		}
		models := slices.Sorted(maps.Keys(right))
		slices.SortStableFunc(models, func(a, b string) int { return cmp.Compare(right[a].Hits*right[b].Of, right[b].Hits*right[a].Of) })
		weak, strong := models[0], models[len(models)-1]
		figures.Worst, figures.Best = right[weak], right[strong]
		if len(models) == 2 {
			figures.APGR = estimateAPGR(pairUp(rs[source], weak, strong))
		}
		all = append(all, figures)
	}
	return all
}

// An upgrade is what giving a prompt to the strong model in place of the weak one was expected to gain, and gained.
type upgrade struct{ expected, gained float64 }

// pairUp returns the upgrades, most promising first.
func pairUp(routes []*Route, weak, strong string) []upgrade {
	var upgrades []upgrade
	for _, r := range routes {
		chance := map[string]float64{}
		for _, option := range r.Reply.Options {
			chance[option.Model] = option.P
		}
		if len(chance) == 2 {
			upgrades = append(upgrades, upgrade{chance[strong] - chance[weak], r.attempts[strong].score() - r.attempts[weak].score()})
		}
	}
	slices.SortStableFunc(upgrades, func(a, b upgrade) int { return cmp.Compare(b.expected, a.expected) })
	return upgrades
}

// apgr is the share of the weak-to-strong gap that is recovered, averaged over every share of the
// prompts that could be upgraded, in order. Upgrade i counts times[i] times. Ties go in random order.
func apgr(upgrades []upgrade, times []float64) (share float64, ok bool) {
	var prompts, gap, area, tied, tiedGain float64
	for i, u := range upgrades {
		tied, tiedGain = tied+times[i], tiedGain+times[i]*u.gained
		if i == len(upgrades)-1 || upgrades[i+1].expected != u.expected {
			area += tied * (gap + tiedGain/2)
			prompts, gap, tied, tiedGain = prompts+tied, gap+tiedGain, 0, 0
		}
	}
	return area / prompts / gap, gap > 0
}

// estimateAPGR adds the percentile interval of a seeded bootstrap over prompts.
// It returns nil if the gap is so small that a resample can lose it.
func estimateAPGR(upgrades []upgrade) *Estimate {
	const resamples = 2000
	times := slices.Repeat([]float64{1}, len(upgrades))
	share, ok := apgr(upgrades, times)
	random := rand.New(rand.NewPCG(1, 1))
	shares := make([]float64, resamples)
	for i := 0; ok && i < resamples; i++ {
		clear(times)
		for range times {
			times[random.IntN(len(times))]++
		}
		shares[i], ok = apgr(upgrades, times)
	}
	if !ok {
		return nil
	}
	slices.Sort(shares)
	return &Estimate{share, stat.Quantile(0.025, stat.Empirical, shares, nil), stat.Quantile(0.975, stat.Empirical, shares, nil)}
}
