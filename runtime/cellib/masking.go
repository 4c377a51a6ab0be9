package cellib

import (
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Foresight tells what will become of a call's result.
type Foresight interface {
	// MaskedBy names the secret patterns with a condition that will apply to it, if it succeeds.
	MaskedBy(call *wire.Event) []string
}

func maskingInputs() []Input {
	return []Input{
		textInput("call.masks", "Which results the host masks for the agent: 'all', 'successes' or 'none'.", WithCall, (*Scope).masks).few(),
		textsInput("call.masked_by", "The secret forms with a :when that will apply to this call's result.", AtCall|AtTraining,
			func(s *Scope) []string {
				if s.Masking == nil {
					return nil
				}
				return s.Masking.MaskedBy(s.Call)
			}),
	}
}

// masks trusts a client that does not say only once it has shown that its results pass through here.
func (s *Scope) masks() string {
	switch said := s.Call.Masks; {
	case said == "" && s.Session.History.HasResults():
		return wire.MasksAll
	case slices.Contains([]string{wire.MasksAll, wire.MasksSuccesses}, said):
		return said
	}
	return wire.MasksNone
}
