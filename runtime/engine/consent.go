package engine

import (
	"reflect"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/stdlib/consent"
)

// maxAnswer is how many characters a session keeps of a question, and of its answer.
const maxAnswer = 1 << 12

// hear notes what the user's words forbid, and which bans they lift. It returns what the last of them requests, or nil.
func (t *turn) hear(said ...consent.Utterance) *consent.Request {
	grammar, hash, before, size := t.policy.Grammar, t.hasher.Word, t.past.Consent.Bans, 0
	for _, u := range said {
		size += len(u.Question) + len(u.Text)
	}
	type heard struct {
		bans    []consent.Ban
		request *consent.Request
	}
	after, err := read(t, size, func(h heard, said []consent.Utterance) heard {
		for _, u := range said {
			h.bans, h.request = grammar.Bans(h.bans, u, hash)
		}
		return h
	}, heard{bans: before}, said)
	if err != nil {
		t.change.Fault = t.sentence("the last prompt could not be searched for bans: " + err.Error())
	} else if bans := after.bans; len(bans)+len(before) > 0 && !reflect.DeepEqual(bans, before) {
		t.change.Consent.Bans = new(append([]consent.Ban{}, bans...)) // never null, which would read as no change
	}
	return after.request
}

// hearAnswers takes the result of a host's question tool as the user's words.
func (t *turn) hearAnswers() {
	answers := t.policy.Grammar.Answers(t.scope.Call.Tool, t.scope.Call.Input, t.event.Output)
	if answers == nil || t.event.Error {
		return
	}
	for i := range answers {
		for _, text := range []*string{&answers[i].Question, &answers[i].Text} {
			masked, _ := t.mask(*text)
			*text = safetext.Cut(masked.(string), maxAnswer)
		}
	}
	t.change.Consent.Answers = answers
	t.hear(answers...)
}

// waive lifts or sets aside the bans that a call was allowed to break.
func (t *turn) waive() {
	if len(t.past.Consent.Bans) == 0 {
		return
	}
	if waived := t.frame.Eval(t.policy.Waived); !t.failed(waived) {
		if indexes := cellib.BanIndexes(waived.CEL()); indexes != nil {
			t.change.Consent.Bans = new(consent.Waive(t.past.Consent.Bans, indexes))
		}
	}
}

// unquoted returns a change without the user's words.
func unquoted(c session.ConsentChange) session.ConsentChange {
	if c.Bans == nil {
		return session.ConsentChange{}
	}
	return session.ConsentChange{Bans: new(session.Unquoted(*c.Bans))}
}
