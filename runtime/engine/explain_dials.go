package engine

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A DialEffect is a dial's value, and the nearest others that would change the verdict.
type DialEffect struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
	Flips []Flip `json:"flips,omitempty"`

	read bool // nodes are lazy, so a dial that was never read cannot matter
}

// A Flip is a setting at which the verdict is another.
type Flip struct {
	At      any    `json:"at"`
	Verdict string `json:"verdict"`
}

// A ProfileEffect is the verdict under a profile's own dials.
type ProfileEffect struct {
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
}

// Verdict returns the action of a reply, or for a route the model.
func Verdict(reply *wire.Reply) string { return cmp.Or(reply.Action, reply.Model, "no model") }

func (t *turn) dialsInForce() []DialEffect {
	effects := make([]DialEffect, len(t.policy.Dials))
	for i, dial := range t.policy.Dials {
		// A route rates each model in a frame of its own.
		read := t.event.Type == wire.Route || t.frame.Peek(dial.Node).Ref != nil
		effects[i] = DialEffect{Name: dial.Name, Value: dial.Plain(t.scope.Dials[i]), read: read && t.unusable == nil}
	}
	return effects
}

// turnDials tries the event again under other settings. A decision may be any function of its
// dials, so searching is the one way that is right for every policy.
func (r Rehearsal) turnDials(event *wire.Event, why *Reasoning) {
	verdictWith := func(profile string, dials map[string]any) string {
		other := *event
		other.Profile, other.Dials = profile, dials
		reply, _ := r.Try(&other) // an error leaves no verdict, which is a change too
		return Verdict(&reply)
	}
	for _, profile := range why.policy.Profiles {
		why.Profiles = append(why.Profiles, ProfileEffect{profile.Name, verdictWith(profile.Name, nil)})
	}
	for i := range why.Dials {
		if effect := &why.Dials[i]; effect.read {
			dials := maps.Clone(event.Dials)
			effect.Flips = flips(why.policy.Dials[i], effect.Value, Verdict(&why.Reply), func(setting any) string {
				put(&dials, effect.Name, setting)
				return verdictWith(event.Profile, dials)
			})
		}
	}
}

func flips(dial *policy.Dial, value any, verdict string, verdictAt func(any) string) (found []Flip) {
	var settings []any
	switch value := value.(type) {
	case bool:
		settings = []any{!value}
	case string:
		for _, word := range dial.OneOf {
			settings = append(settings, word)
		}
	case float64:
		for _, bound := range []float64{dial.Min, dial.Max} {
			settings = append(settings, nearest(value, bound, func(x float64) bool { return verdictAt(x) != verdict }))
		}
	}
	for _, setting := range settings {
		found = append(found, Flip{setting, verdictAt(setting)})
	}
	return slices.DeleteFunc(found, func(f Flip) bool { return f.Verdict == verdict })
}

// searchSpan bounds a search, as a multiple of the dial's value: both its reach and its finest step.
const searchSpan = 1e6

// nearest returns the first number from start towards bound for which differs holds, or else start.
// It tries only numbers of three digits, so that what is printed is what was tried.
func nearest(start, bound float64, differs func(float64) bool) float64 {
	scale, same := cmp.Or(math.Abs(start), 1), start
	for step := scale / 64; same != bound && step < scale*searchSpan; step *= math.Sqrt2 {
		next := threeDigits(start + math.Copysign(step, bound-start))
		if math.Abs(next-start) >= math.Abs(bound-start) {
			next = bound
		}
		if !differs(next) {
			same = next
			continue
		}
		for math.Abs(next-same) > scale/searchSpan {
			middle := threeDigits((same + next) / 2)
			if middle <= min(same, next) || middle >= max(same, next) {
				break
			} else if differs(middle) {
				next = middle
			} else {
				same = middle
			}
		}
		return next
	}
	return start
}

func threeDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return rounded
}
