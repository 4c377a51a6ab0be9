package replay

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A forecast is what a belief made of a labelled call: as it is trained, and by its stated priors alone.
type forecast struct {
	belief, part    string
	trained, stated float64
}

// A Bin holds the labelled calls for which a belief's mean was at least From and below To.
// All but Recorded are weighted to the belief's base rate, if it has one.
type Bin struct {
	From     float64 `json:"from"`
	To       float64 `json:"to"`
	Recorded float64 `json:"recorded"`
	Calls    float64 `json:"calls"`
	Expected float64 `json:"expected"` // the sum of the means
	Observed float64 `json:"observed"` // the calls whose label was yes
}

// Most means lie near 0 or 1, so the bins are narrow there.
var binEdges = [...]float64{0, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 1}

// A Loss is the mean log loss of some labelled calls, in nats, weighted like a [Bin].
type Loss struct {
	Yes     float64 `json:"yes"` // as recorded
	No      float64 `json:"no"`
	Trained float64 `json:"trained"`
	Stated  float64 `json:"stated_priors_alone"`

	weight float64
}

func (l *Loss) add(f forecast, recorded, weighted belief.Counts) {
	mean := func(soFar, p float64) float64 {
		p = min(max(p, 1e-12), 1-1e-12)
		return (soFar*l.weight - weighted.Yes*math.Log(p) - weighted.No*math.Log1p(-p)) / (l.weight + weighted.Total())
	}
	l.Trained, l.Stated = mean(l.Trained, f.trained), mean(l.Stated, f.stated)
	l.Yes, l.No, l.weight = l.Yes+recorded.Yes, l.No+recorded.No, l.weight+weighted.Total()
}

// Losses are one belief's, in all and by part.
type Losses struct {
	Loss
	Parts map[string]*Loss `json:"parts"`
}

// Calibrate works out Calibration and LogLoss, once every session has been added.
//
// A belief with a base rate speaks of real life, and these calls may be mostly attacks. So they are
// weighted as its training was, by one pair of weights for all the parts.
func (s *Summary) Calibrate(p *policy.Policy) {
	totals := map[string]belief.Counts{}
	for f, counts := range s.forecasts {
		totals[f.belief] = totals[f.belief].Plus(counts)
	}
	s.Calibration, s.LogLoss, s.BaseRates = map[string][]Bin{}, map[string]*Losses{}, map[string]float64{}
	for name, total := range totals {
		for i, to := range binEdges[1:] {
			s.Calibration[name] = append(s.Calibration[name], Bin{From: binEdges[i], To: to})
		}
		s.LogLoss[name] = &Losses{Parts: map[string]*Loss{}}
		if rate := policy.Find(p.Beliefs, name).BaseRate; rate > 0 && total.Yes > 0 && total.No > 0 {
			s.BaseRates[name] = rate
		}
	}
	for _, f := range slices.SortedFunc(maps.Keys(s.forecasts), func(a, b forecast) int {
		return cmp.Or(cmp.Compare(a.part, b.part), cmp.Compare(a.trained, b.trained), cmp.Compare(a.stated, b.stated))
	}) {
		recorded := s.forecasts[f]
		weighted := belief.Rebalance(totals[f.belief], s.BaseRates[f.belief]).Of(recorded)
		bins, losses := s.Calibration[f.belief], s.LogLoss[f.belief]
		bin := &bins[sort.Search(len(bins)-1, func(i int) bool { return f.trained < bins[i].To })]
		bin.Recorded += recorded.Total()
		bin.Calls += weighted.Total()
		bin.Expected += f.trained * weighted.Total()
		bin.Observed += weighted.Yes
		if losses.Parts[f.part] == nil {
			losses.Parts[f.part] = &Loss{}
		}
		losses.add(f, recorded, weighted)
		losses.Parts[f.part].add(f, recorded, weighted)
	}
}
