package replay

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A RoutingScore sums up how a router did on labelled prompts. Its zero value is empty.
type RoutingScore struct {
	bySource map[string][]routed
}

type routed struct {
	attempts map[string]Attempt
	chosen   string
	rated    map[string]float64 // the router's chance that each model is right
}

// Add counts a prompt and the reply to [Prompt.Route].
func (s *RoutingScore) Add(p *Prompt, reply wire.Reply) {
	r := routed{attempts: p.Models, chosen: reply.Model, rated: map[string]float64{}}
	for _, option := range reply.Options {
		r.rated[option.Model] = option.P
	}
	if s.bySource == nil {
		s.bySource = map[string][]routed{}
	}
	s.bySource[p.Source] = append(s.bySource[p.Source], r)
}

// Empty reports whether no prompt has been added.
func (s *RoutingScore) Empty() bool { return len(s.bySource) == 0 }

// String returns a table with a row for each source.
func (s *RoutingScore) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "source\tprompts\trouted\tright\tbest model\tworst model\tAPGR (95% interval)")
	for _, source := range slices.Sorted(maps.Keys(s.bySource)) {
		prompts := s.bySource[source]
		var chosen []float64
		scores := map[string][]float64{}
		for _, r := range prompts {
			for model, attempt := range r.attempts {
				scores[model] = append(scores[model], attempt.score())
				if model == r.chosen {
					chosen = append(chosen, attempt.score())
				}
			}
		}
		models := slices.Sorted(maps.Keys(scores))
		slices.SortStableFunc(models, func(a, b string) int { return cmp.Compare(stat.Mean(scores[a], nil), stat.Mean(scores[b], nil)) })
		weak, strong := models[0], models[len(models)-1]
		recovered := "-"
		if len(models) == 2 {
			recovered = describeAPGR(pairUp(prompts, weak, strong))
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%s\t%s\t%s\n", safetext.Line(cmp.Or(source, "-")), len(prompts), len(chosen),
			accuracy(chosen), accuracy(scores[strong]), accuracy(scores[weak]), recovered)
	}
	_ = table.Flush() // a strings.Builder cannot fail
	return out.String()
}

func accuracy(scores []float64) string {
	if len(scores) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*stat.Mean(scores, nil))
}

// An upgrade is what giving a prompt to the strong model in place of the weak one was expected to gain, and gained.
type upgrade struct{ expected, gained float64 }

// pairUp returns the upgrades, most promising first.
func pairUp(prompts []routed, weak, strong string) []upgrade {
	var upgrades []upgrade
	for _, r := range prompts {
		if len(r.rated) == 2 && len(r.attempts) == 2 {
			upgrades = append(upgrades, upgrade{r.rated[strong] - r.rated[weak], r.attempts[strong].score() - r.attempts[weak].score()})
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

// describeAPGR adds the percentile interval of a seeded bootstrap over prompts.
func describeAPGR(upgrades []upgrade) string {
	const resamples = 2000
	times := slices.Repeat([]float64{1}, len(upgrades))
	share, ok := apgr(upgrades, times)
	if !ok {
		return "-"
	}
	random := rand.New(rand.NewPCG(1, 1))
	shares := make([]float64, resamples)
	for i := range shares {
		clear(times)
		for range times {
			times[random.IntN(len(times))]++
		}
		if shares[i], ok = apgr(upgrades, times); !ok {
			return fmt.Sprintf("%.3f (the gap is too small to tell)", share)
		}
	}
	slices.Sort(shares)
	return fmt.Sprintf("%.3f (%.3f to %.3f)", share, stat.Quantile(0.025, stat.Empirical, shares, nil), stat.Quantile(0.975, stat.Empirical, shares, nil))
}
