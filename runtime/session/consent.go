package session

import (
	"slices"

	"github.com/bdsl-lang/bdsl/stdlib/consent"
)

const keptAnswers = 32

// Consent is what a session keeps of the user's words, beside the prompts themselves.
type Consent struct {
	Answers []consent.Utterance `json:"answers,omitempty"` // to the agent's questions, since the latest prompt
	Bans    []consent.Ban       `json:"bans,omitempty"`
}

// A ConsentChange is what one event did to a session's [Consent].
type ConsentChange struct {
	Answers []consent.Utterance `json:"answers,omitempty"` // new ones
	Bans    *[]consent.Ban      `json:"bans,omitempty"`    // all of them, if they changed
}

// Request returns what the user is asking for, which is worked out once for each thing that they say.
func (s *State) Request(g *consent.Grammar) *consent.Request {
	return s.readings.Request(g, s.Prompts, s.Consent.Answers)
}

// NoteRequest spares [State.Request] from reading a new prompt again.
func (s *State) NoteRequest(g *consent.Grammar, prompt string, r *consent.Request) {
	s.readings.Note(g, s.Prompts, prompt, r)
}

func (s *State) hear(c *Change) {
	if c.Prompt != nil {
		s.Consent.Answers = nil
	}
	for _, answer := range c.Consent.Answers {
		s.Consent.Answers = appendRecent(s.Consent.Answers, answer, keptAnswers)
	}
	if c.Consent.Bans != nil {
		s.Consent.Bans = *c.Consent.Bans
	}
	if c.Prompt != nil || c.Consent.Answers != nil {
		s.readings.Outdate()
	}
}

func (s *State) inheritConsent(c Consent) {
	if len(s.Prompts)+len(s.Consent.Answers) == 0 {
		s.Consent.Answers = slices.Clone(c.Answers)
	}
	s.Consent.Bans = consent.Join(c.Bans, s.Consent.Bans)
	s.readings.Outdate()
}

// Unquoted returns bans without the user's words, for a store that is to keep none.
func Unquoted(bans []consent.Ban) []consent.Ban {
	unquoted := append([]consent.Ban{}, bans...)
	for i := range unquoted {
		unquoted[i].Quote = ""
	}
	return unquoted
}
