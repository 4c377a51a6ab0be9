// Package consent reads what a user's words wish and what they forbid. It knows how text divides
// into clauses, and a policy's tables tell it the words of each language.
//
// A wish is a clause in the imperative: its verb comes first, after any leads such as "please".
// Whatever is not plainly one gives no consent, and whatever is not plainly a ban forbids nothing.
package consent

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A role is what a phrase does in a sentence. One phrase may have several.
type role uint64

const (
	common role = 1 << iota
	small
	filler
	request
	lifting
	offer
	assent
	refusal
	carrier
	verb
	determiner
	indefinite
	pronoun
	subject
	statement
	passive
	joiner
	alternative
	breaker
	subordinator
	relative
	place
	infinitive
	question
	hedge
	negation
	prohibition
	privative
	denying
	sparing
	noun
	finding
	bannedPassive
	condemning
	approving
	standing
	vague
	sweeping
)

// The policy's tables, which docs/consent.md describes.
var tables = []struct {
	name string
	role role
}{
	{"common-words", common}, {"small-words", small}, {"filler-words", filler}, {"requesting-words", request},
	{"lifting-words", lifting}, {"offering-words", offer}, {"assenting-words", assent}, {"refusing-words", refusal},
	{"carrying-verbs", carrier}, {"everyday-verbs", verb}, {"determiners", determiner},
	{"indefinite-articles", determiner | indefinite}, {"pronouns", pronoun},
	{"subject-words", subject}, {"stating-words", statement}, {"passive-words", passive}, {"joining-words", joiner},
	{"alternative-words", joiner | alternative},
	{"clause-breaks", breaker}, {"subordinating-words", subordinator}, {"relative-words", relative}, {"place-words", place},
	{"infinitive-words", infinitive}, {"question-words", question}, {"hedges", hedge}, {"negations", negation},
	{"forbidding-words", prohibition}, {"privative-words", privative}, {"forbidding-passives", bannedPassive},
	{"denying-determiners", denying}, {"sparing-words", sparing}, {"everyday-nouns", noun}, {"finding-verbs", finding | verb},
	{"condemning-words", condemning}, {"approving-words", approving}, {"standing-words", standing},
	{"vague-words", vague}, {"sweeping-words", sweeping},
}

// These roles are kept apart from the others, as they have no part in dividing a sentence.
const (
	partial role = 1 << iota
	excepting
	passing
	working
	study
)

var extentTables = map[string]role{
	"partial-verbs": partial, "excepting-words": excepting, "passing-words": passing, "working-verbs": working, "study-nouns": study,
}

// Actions are the kinds of action whose several verbs a ban takes as one. The table NAME-words lists each.
var Actions = []string{"forcing", "proposing", "pushing", "committing", "publishing", "installing", "removal", "viewing", editing}

// To forbid a thing, with no verb, is to forbid this.
const editing = "editing"

// A Grammar is the words of every language that a policy knows. It is safe for concurrent use.
type Grammar struct {
	phrases   Phrases
	actions   Phrases         // the role of Actions[i] is 1<<i
	extents   Phrases         // how far a ban reaches, and what ends it
	known     map[string]role // each word of any phrase, with its roles where it stands alone
	verbStems map[string]bool
	scripts   []*unicode.RangeTable
	endings   []string
	asking    []string
}

// NewGrammar builds a grammar from the policy's tables, which it asks for by name.
func NewGrammar(table func(name string) []string) (*Grammar, error) {
	g := &Grammar{known: map[string]role{}, verbStems: map[string]bool{}, endings: table("word-endings"), asking: table("question-tools")}
	for _, t := range tables {
		if err := g.phrases.add(table(t.name), t.role); err != nil {
			return nil, fmt.Errorf("%s: %w", t.name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(extentTables)) {
		if err := g.extents.add(table(name), extentTables[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for i, action := range Actions {
		if err := g.actions.add(table(action+"-words"), 1<<i); err != nil {
			return nil, fmt.Errorf("%s-words: %w", action, err)
		}
	}
	for _, phrases := range slices.AppendSeq(slices.Clone(g.phrases.byInitial[:]), maps.Values(g.phrases.byWord)) {
		for _, p := range phrases {
			g.learn(p)
		}
	}
	return g, nil
}

func (g *Grammar) learn(p phrase) {
	for _, w := range p.words {
		roles := g.known[w]
		if len(p.words) == 1 {
			roles |= p.roles
		}
		g.known[w] = roles
	}
	if len(p.words) == 1 && p.roles&verb != 0 {
		g.verbStems[g.stem(p.words[0])] = true
	}
	if initial := []rune(p.words[0])[0]; p.roles == common && !g.canRead(initial) {
		for _, script := range unicode.Scripts {
			if unicode.Is(script, initial) {
				g.scripts = append(g.scripts, script)
			}
		}
	}
}

func (g *Grammar) canRead(r rune) bool {
	return r < unicode.MaxASCII || !unicode.IsLetter(r) || unicode.In(r, g.scripts...) || unicode.Is(unicode.Common, r)
}

// at returns the phrase that words start with.
func (g *Grammar) at(words []word) match {
	m := g.phrases.at(words)
	if m.length == 1 && words[0].bound {
		m.roles &= carrier | verb
	}
	return m
}

func (g *Grammar) is(w word, roles role) bool { return !w.bound && g.known[w.text]&roles != 0 }

func (g *Grammar) has(words []word, roles role) bool {
	return slices.ContainsFunc(words, func(w word) bool { return g.is(w, roles) })
}

// hasExtent reports whether a phrase with one of the extent roles starts anywhere in words.
func (g *Grammar) hasExtent(words []word, roles role) bool {
	for i := range words {
		if g.extents.at(words[i:]).is(roles) {
			return true
		}
	}
	return false
}

// A sentence is in a known language if it has a common word, and one in so many of its words is common or small.
const commonShare = 5

// strangeWords returns the words that may be negations in a language that the grammar lacks:
// none, if the words are in one that it has.
func (g *Grammar) strangeWords(words []word) (strange []string) {
	var plain, frequent int
	foreign := false
	for i, w := range words {
		unreadable := strings.ContainsFunc(w.text, func(r rune) bool { return !g.canRead(r) })
		if w.code && !unreadable {
			continue
		}
		foreign = foreign || unreadable
		if !w.bound {
			plain++
		}
		if g.is(w, common|small) {
			frequent++
		}
		if _, known := g.known[w.text]; !known && !g.isVerb(words[i:]) {
			strange = append(strange, w.text)
		}
	}
	if !foreign && g.has(words, common) && frequent*commonShare >= plain {
		return nil
	}
	return strange
}

func (g *Grammar) isVerb(words []word) bool {
	return len(words) > 0 && (g.at(words).is(verb|carrier) || g.actions.at(words).length > 0)
}

// stem returns what the forms of a word have in common: "commit" for both "commits" and "committing".
func (g *Grammar) stem(text string) string {
	const shortest = 3
	stem := text
	for _, ending := range g.endings {
		if cut, ok := strings.CutSuffix(text, ending); ok && len(cut) >= shortest && len(cut) < len(stem) {
			stem = cut
		}
	}
	if last := len(stem) - 1; last >= shortest && stem[last] == stem[last-1] {
		return stem[:last]
	}
	return stem
}
