package engine

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A Flip is a setting at which the verdict is another.
type Flip struct {
	At      any    `json:"at"`
	Verdict string `json:"verdict"`
}

// A dialSearch finds where a verdict changes as one dial is turned. A decision may be any function
// of its dials, so trying settings is the one way that is right for every policy.
type dialSearch struct {
	*policy.Dial
	verdictAt func(setting any) string // "" passes the setting over
}

// along turns the dial through settings, and yields the two sides of each change of verdict.
func (s dialSearch) along(from Flip, settings ...any) iter.Seq2[Flip, Flip] {
	return func(yield func(before, after Flip) bool) {
		for _, setting := range settings {
			to := Flip{setting, s.verdictAt(setting)}
			if to.Verdict == "" {
				continue
			}
			if to.Verdict != from.Verdict && !yield(from, to) {
				return
			}
			from = to
		}
	}
}

// nearest returns the first change of verdict in each direction that the dial can be turned.
func (s dialSearch) nearest(start Flip) (found []Flip) {
	for _, choice := range s.Choices() {
		for _, after := range s.along(start, choice) {
			found = append(found, after)
		}
	}
	if x, isNumber := start.At.(float64); isNumber {
		for _, bound := range []float64{s.Min, s.Max} {
			for before, after := range s.along(start, towards(x, bound)...) {
				found = append(found, s.narrow(before, after, scaleOf(x)/searchSpan))
				break
			}
		}
	}
	return found
}

// narrow halves the gap across a change of verdict until it is fine enough, and returns its far side.
func (s dialSearch) narrow(before, after Flip, fine float64) Flip {
	for {
		a, b := before.At.(float64), after.At.(float64)
		middle := threeDigits((a + b) / 2)
		if math.Abs(a-b) <= fine || middle <= min(a, b) || middle >= max(a, b) {
			return after
		}
		if verdict := s.verdictAt(middle); verdict == before.Verdict {
			before.At = middle
		} else {
			after = Flip{middle, verdict}
		}
	}
}

const (
	searchSpan = 1e6 // as a multiple of the dial's value: both a search's reach and its finest step
	dialSteps  = 16  // across a dial's whole range
)

// towards returns numbers that leave start in growing steps, as far as bound.
func towards(start, bound float64) (settings []any) {
	scale := scaleOf(start)
	for x, step := start, scale/64; x != bound && step < scale*searchSpan; step *= math.Sqrt2 {
		if x = threeDigits(start + math.Copysign(step, bound-start)); math.Abs(x-start) >= math.Abs(bound-start) {
			x = bound
		}
		settings = append(settings, x)
	}
	return settings
}

// across returns settings from the whole of a dial's range, loosest first, with each profile's among them.
func across(dial *policy.Dial, profiles []*policy.Profile) []any {
	numbers := []float64{dial.Min, dial.Max, 0}
	for _, profile := range profiles {
		numbers = append(numbers, profile.Dials[dial.Index].Num)
	}
	for step := range dialSteps {
		if span := dial.Max - dial.Min; !math.IsInf(span, 0) {
			numbers = append(numbers, threeDigits(dial.Min+span*float64(step)/dialSteps))
		} else {
			x := threeDigits(scaleOf(dial.Default.Num) * math.Pow(2, float64(step-dialSteps/2)))
			numbers = append(numbers, x, -x)
		}
	}
	slices.Sort(numbers)
	settings := dial.Choices()
	for _, x := range slices.Compact(numbers) {
		if _, err := dial.Value(x); err == nil {
			settings = append(settings, x)
		}
	}
	if dial.Stricter == "lower" {
		slices.Reverse(settings)
	}
	return settings
}

func scaleOf(x float64) float64 { return cmp.Or(math.Abs(x), 1) }

// threeDigits rounds a number before it is tried, so that what is printed is what was tried.
func threeDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return rounded
}
