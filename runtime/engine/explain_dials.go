package engine

import (
	"cmp"
	"maps"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A DialEffect is a dial's value, and the nearest others that would change the verdict.
type DialEffect struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
	Flips []Flip `json:"flips,omitempty"`

	read bool // nodes are lazy, so a dial that was never read cannot matter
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

// turnDials tries the event again under other settings.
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
			search := dialSearch{why.policy.Dials[i], func(setting any) string {
				put(&dials, effect.Name, setting)
				return verdictWith(event.Profile, dials)
			}}
			effect.Flips = search.nearest(Flip{effect.Value, Verdict(&why.Reply)})
		}
	}
}
