package session

import (
	"cmp"
	"maps"
	"slices"
)

// A Legacy is what a fork or a subagent starts with: all that its parent has read, and what the user asked of it.
// It is a copy, so it lasts whatever becomes of the parent.
type Legacy struct {
	Parent     string    `json:"parent"`
	Prompts    []string  `json:"prompts,omitempty"`
	Consent    Consent   `json:"consent,omitzero"`
	Trusted    Hashes    `json:"trusted,omitempty"`
	Tainted    []Tainted `json:"tainted,omitempty"`
	Issued     Hashes    `json:"issued,omitempty"`
	Incomplete bool      `json:"incomplete,omitempty"`
	Managed    *Legacy   `json:"managed,omitempty"` // its taint as managed rules read it

	Memories map[string]string `json:"memories,omitempty"`
}

// Legacy returns what the session of this name leaves to a child.
func (s *State) Legacy(name string) Legacy {
	t := &s.Taint
	tainted := make([]Tainted, len(t.Sources), len(t.Sources)+len(t.origins))
	for i, source := range t.Sources {
		tainted[i].Source = source // it may have matched and found no value
	}
	for _, origin := range t.origins {
		tainted = append(tainted, Tainted{Origin: origin})
	}
	byOrigin := tainted[len(t.Sources):]
	for _, values := range t.values {
		values = values.sorted()
		for i, origin := range values.Origins {
			byOrigin[origin].Values = append(byOrigin[origin].Values, values.Values[i])
		}
	}
	tainted = append(tainted, t.read...)
	var managed *Legacy
	if s.Managed != nil {
		whole := s.Managed.Legacy(name)
		managed = &Legacy{Tainted: whole.Tainted, Memories: whole.Memories, Incomplete: whole.Incomplete}
	}
	return Legacy{
		Parent: name, Prompts: slices.Clone(s.Prompts), Trusted: slices.Collect(maps.Keys(t.trusted)), Tainted: tainted,
		Issued: slices.Collect(maps.Keys(s.Issued)), Memories: maps.Clone(s.Memories), Managed: managed,
		Consent: Consent{slices.Clone(s.Consent.Answers), s.Consent.Bans},
		// The parent's next call would have answered for a fault, which may have cost it some taint.
		Incomplete: t.Overflowed || s.Fault != "",
	}
}

// Inherit takes a legacy in, once for each parent. The session's own prompts stay the latest.
func (s *State) Inherit(l Legacy) {
	if slices.Contains(s.Parents, l.Parent) {
		return
	}
	if s.Managed != nil || l.Managed != nil {
		s.inheritManaged(l)
	}
	s.Parents = append(s.Parents, l.Parent)
	s.inheritConsent(l.Consent)
	prompts := slices.Concat(l.Prompts, s.Prompts)
	s.Prompts = prompts[max(0, len(prompts)-keptPrompts):]
	for _, tainted := range l.Tainted {
		s.Taint.add(tainted)
	}
	s.Taint.trust(l.Trusted)
	s.issue(l.Issued)
	for name, text := range l.Memories {
		s.remember(name, cmp.Or(s.Memories[name], text))
	}
	s.Taint.Overflowed = s.Taint.Overflowed || l.Incomplete
}
