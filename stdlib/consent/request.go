package consent

import (
	"iter"
	"slices"
	"strings"
)

// An Utterance is something that the user said: a prompt, or the answer to a question.
type Utterance struct {
	Question string `json:"question,omitempty"`
	Text     string `json:"text"`
}

// A Phrase is the text of a clause, in lower case.
type Phrase struct {
	Text string

	// Strange words stood near it, outside any language that the grammar has. Any of them may be a
	// negation, so it counts only for a call that has them all.
	Strange []string
}

// A Request is what some utterances come to.
type Request struct {
	Wishes  []Phrase // each from its verb on
	Remarks []Phrase // the wishes, and what is plainly stated
	Said    []Phrase // all that is not negated

	carriesOn bool // it only assents
}

// A Memo keeps a session's readings, so that each utterance is read once. Its zero value is empty.
type Memo struct {
	grammar *Grammar
	read    map[Utterance]*Request
	request *Request
}

// Outdate notes that the user has said more.
func (m *Memo) Outdate() { m.request = nil }

// Note spares [Memo.Request] from reading a new prompt again. It keeps the readings of the prompts before that.
func (m *Memo) Note(g *Grammar, prompts []string, prompt string, r *Request) {
	read := map[Utterance]*Request{{Text: prompt}: r}
	for _, earlier := range prompts {
		if u := (Utterance{Text: earlier}); m.grammar == g && m.read[u] != nil {
			read[u] = m.read[u]
		}
	}
	*m = Memo{grammar: g, read: read}
}

// Request returns the wishes and remarks of the latest prompt that does more than assent, and of
// the answers. What is said comes from every prompt.
func (m *Memo) Request(g *Grammar, prompts []string, answers []Utterance) *Request {
	if m.grammar != g {
		*m = Memo{grammar: g}
	}
	if m.request != nil {
		return m.request
	}
	earlier, all := m.read, &Request{}
	m.read, m.request = map[Utterance]*Request{}, all
	hear := func(u Utterance) *Request {
		if m.read[u] = earlier[u]; m.read[u] == nil {
			m.read[u] = g.request(g.hear(u))
		}
		all.Said = append(all.Said, m.read[u].Said...)
		return m.read[u]
	}
	for _, prompt := range prompts {
		if r := hear(Utterance{Text: prompt}); !r.carriesOn {
			all.Wishes, all.Remarks = r.Wishes, r.Remarks
		}
	}
	for _, answer := range answers {
		r := hear(answer)
		all.Wishes, all.Remarks = slices.Concat(all.Wishes, r.Wishes), slices.Concat(all.Remarks, r.Remarks)
	}
	return all
}

func (g *Grammar) request(readings []*reading) *Request {
	all := &Request{carriesOn: len(readings) == 1 && readings[0].assents && len(readings[0].clauses) == 0}
	for _, r := range readings {
		for c, strange := range g.doubts(r) {
			if c.mood == ban || c.mood == denial || len(c.words) == 0 {
				continue
			}
			phrase := Phrase{spell(slices.Concat(c.words, c.referent)), strange}
			if all.Said = append(all.Said, phrase); c.mood <= wish {
				all.Remarks = append(all.Remarks, phrase)
			}
			if c.mood == wish {
				for _, words := range g.carried(c.words) {
					// A wish is looked up by its verb, which is then no strange word.
					if i := slices.Index(strange[:min(len(strange), fewStrange)], words[0].text); i >= 0 && len(strange) < fewStrange {
						strange = slices.Concat(strange[:i], strange[i+1:])
					}
					all.Wishes = append(all.Wishes, Phrase{spell(slices.Concat(words, c.referent)), strange})
				}
			}
		}
	}
	return all
}

// No call has all of so many strange words, so one fewer changes nothing.
const fewStrange = 32

// doubts yields each clause with the strange words that could undo it. A sentence with no common
// word, such as a bare command, takes its language from the rest of the text.
func (g *Grammar) doubts(r *reading) iter.Seq2[*clause, []string] {
	var all []string
	own := map[int][]string{} // by where a sentence starts
	for _, c := range r.clauses {
		if _, done := own[c.sentence[0].start]; !done {
			strange := g.strangeWords(c.sentence)
			if heading := slices.IndexFunc(c.sentence, func(w word) bool { return w.after == colon }); strange == nil && heading > 0 {
				strange = g.strangeWords(c.sentence[:heading])
			}
			own[c.sentence[0].start], all = strange, append(all, strange...)
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	return func(yield func(*clause, []string) bool) {
		start, strange := -1, all
		for i, c := range r.clauses {
			if start != c.sentence[0].start {
				if start, strange = c.sentence[0].start, all; g.has(c.sentence, common) {
					strange = own[start]
				}
			}
			if !yield(&r.clauses[i], strange) {
				return
			}
		}
	}
}

// So many verbs may carry one another, as in "try running sudo git push".
const mostCarriers = 5

// carried returns a wish, and those that it carries: "run git push" also wishes "git push" and "push".
func (g *Grammar) carried(words []word) [][]word {
	wishes := [][]word{words}
	for m := g.at(words); m.is(carrier) && len(wishes) <= mostCarriers; m = g.at(words) {
		for words = words[m.length:]; len(words) > 0 && g.is(words[0], determiner|infinitive); {
			words = words[1:]
		}
		if len(words) > 0 {
			wishes = append(wishes, words)
		}
	}
	return wishes
}

// Texts returns the phrases that count for a call, whose text is asked for only if it matters.
func Texts(phrases []Phrase, call func() string) []string {
	var inCall map[string]bool
	isStrange := func(w string) bool {
		if inCall == nil {
			inCall = map[string]bool{}
			for w := range strings.FieldsFuncSeq(strings.ToLower(call()), func(r rune) bool { return !isAlphanumeric(r) }) {
				inCall[w] = true
			}
		}
		return !inCall[w]
	}
	texts := make([]string, 0, len(phrases))
	for _, p := range phrases {
		if !slices.ContainsFunc(p.Strange, isStrange) {
			texts = append(texts, p.Text)
		}
	}
	return texts
}
