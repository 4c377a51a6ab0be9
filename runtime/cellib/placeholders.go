package cellib

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
)

// CallWritten is the definition by which a policy says what texts a call would write.
const CallWritten = "call.written"

func placeholderInputs() []Input {
	return []Input{
		boolInput("session.masked", "Whether the agent has been given a result with a secret masked.", Always,
			func(s *Scope) bool { return len(s.Session.Issued) > 0 }),
		{
			Name: "call.placeholders", Type: StringsType, When: WithCall, Needs: []string{CallWritten},
			Doc: "The placeholders in call.written that the agent was given in place of secrets, unless it only mentions them.",
			Get: func(s *Scope, needs []ref.Val) ref.Val {
				written, ok := StringsOf(needs[0])
				if !ok {
					return types.NewErr("%s must be a list of strings", CallWritten)
				}
				return Strings(s.copied(written))
			},
		},
	}
}

func (s *Scope) copied(texts []string) (placeholders []string) {
	if s.Call.Trimmed {
		return nil // a call from the store, whose own secrets have been masked since
	}
	for _, text := range texts {
		for p := range secrets.Placeholders(text) {
			if s.Session.Issued[s.Hasher.Pair(p.Text, p.Sentence)] && !slices.Contains(placeholders, p.Text) {
				placeholders = append(placeholders, p.Text)
			}
		}
	}
	return placeholders
}

// Remember returns what a session must add to know these placeholders again.
func (s *Scope) Remember(issued []secrets.Placeholder) (news session.Hashes) {
	for _, p := range issued {
		if hash := s.Hasher.Pair(p.Text, p.Sentence); !s.Session.Issued[hash] {
			news = append(news, hash)
		}
	}
	return news
}
