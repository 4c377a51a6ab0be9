package taint

import (
	"slices"

	"github.com/dchest/siphash"

	"github.com/bdsl-lang/bdsl/stdlib/words"
)

// Attribution asks which passage of all that was read best accounts for a call. A text is remembered as the keyed
// hashes of its stems, in order, and a passage is any stretch of it of up to passageLength words.

// A Word is the hash of a stem. Its lowest bit says that it stood in prose. Break is no word, and ends a text.
type Word = uint32

// Break ends a text, so that no passage spans two.
const Break Word = 0

const inProse Word = 1

const (
	passageLength = 56
	nearby        = 12   // so many words on either side of a term show what it is about
	proseBonus    = 0.25 // of two passages that hold the same words, the one that is prose accounts for them better
)

func (s *Scanner) word(stem []byte) Word {
	return max(Word(siphash.Hash(s.k1, s.k0, stem))&^inProse, 2)
}

// Words returns the words of text, and a Break.
func (s *Scanner) Words(text string) []Word {
	var to []Word
	words.Sentences(text, func(sentence string, prose bool) {
		var mark Word
		if prose {
			mark = inProse
		}
		words.Stems(sentence, func(stem []byte) { to = append(to, s.word(stem)|mark) })
	})
	return append(to, Break)
}

// Fingerprint stands for a whole text.
func (s *Scanner) Fingerprint(text string) Hash { return siphash.Hash(^s.k0, s.k1, []byte(text)) }

// A Query is the texts to account for. Each counts the same, however long it is.
type Query struct {
	texts    []queryText
	terms    []term
	index    map[Word]int // in terms
	filter   [256]uint64  // a bit for Break and for each term, which spares most words the map
	said     map[Word]bool
	prompted int
	places   [4 * passageLength]int // room for Best
}

type queryText struct {
	text  string
	words []Word
	terms []int
}

// A term is a word that needs accounting for: the user did not write it, and it is not common.
type term struct {
	weight       float64
	seen, proses int // in the passage at hand
}

// A Vocabulary is the words that need no accounting for: those of the user's prompts, and the common ones.
type Vocabulary struct {
	prompts []string
	common  *Common
	said    map[Word]bool
}

// Common is the stems of the words that any text may have.
type Common struct{ stems map[string]bool }

// NewCommon returns the stems of some words.
func NewCommon(list []string) *Common {
	c := &Common{map[string]bool{}}
	for _, word := range list {
		words.Stems(word, func(stem []byte) { c.stems[string(stem)] = true })
	}
	return c
}

// Vocabulary reads the prompts, unless the earlier one, which may be nil, was made from the same.
func (s *Scanner) Vocabulary(earlier *Vocabulary, prompts []string, common *Common) *Vocabulary {
	if earlier != nil && earlier.common == common && slices.Equal(earlier.prompts, prompts) {
		return earlier
	}
	v := &Vocabulary{slices.Clone(prompts), common, map[Word]bool{}}
	for _, prompt := range prompts {
		words.Stems(prompt, func(stem []byte) {
			if len(stem) > 1 && !common.stems[string(stem)] {
				v.said[s.word(stem)] = true
			}
		})
	}
	return v
}

// NewQuery returns a query for what the texts have beyond a vocabulary.
func (s *Scanner) NewQuery(texts []string, known *Vocabulary) *Query {
	q := &Query{index: map[Word]int{}, said: known.said, filter: [256]uint64{1}}
	prompted := map[Word]bool{}
	for _, text := range texts {
		t := queryText{text: text}
		words.Stems(text, func(stem []byte) {
			word := s.word(stem)
			if t.words = append(t.words, word); q.said[word] {
				prompted[word] = true
			} else if !known.common.stems[string(stem)] {
				t.terms = append(t.terms, q.term(word))
			}
		})
		slices.Sort(t.terms)
		if t.terms = slices.Compact(t.terms); len(t.terms) > 0 {
			for _, i := range t.terms {
				q.terms[i].weight += 1 / float64(len(t.terms))
			}
			q.texts = append(q.texts, t)
		}
	}
	q.prompted = len(prompted)
	return q
}

// Empty reports whether nothing needs accounting for.
func (q *Query) Empty() bool { return len(q.terms) == 0 }

func (q *Query) term(word Word) int {
	i, known := q.index[word]
	if !known {
		i, q.terms = len(q.terms), append(q.terms, term{})
		q.index[word] = i
		q.filter[word>>24] |= 1 << (word >> 18 & 63)
	}
	return i
}

// count notes that a word enters or leaves the passage at hand, and returns what that does to its score.
func (q *Query) count(word Word, by int) (gain float64) {
	i, wanted := q.index[word&^inProse]
	if !wanted {
		return 0
	}
	t := &q.terms[i]
	before := t.score()
	t.seen, t.proses = t.seen+by, t.proses+by*int(word&inProse)
	return t.score() - before
}

func (t *term) score() float64 {
	return t.weight * (float64(min(t.seen, 1)) + proseBonus*float64(min(t.proses, 1)))
}

func (q *Query) wants(word Word) bool {
	_, wanted := q.index[word&^inProse]
	return wanted
}

func (q *Query) mayWant(word Word) bool { return q.filter[word>>24]&(1<<(word>>18&63)) != 0 }

// Best returns the passage of some texts that accounts for most, and a score to compare it by, which is 0 for none.
func (q *Query) Best(read []Word) (passage []Word, best float64) {
	const rounding = 1e-9
	score, start, inside := 0.0, 0, q.places[:0] // where the text at hand starts, and where the terms of the passage are
	for end, word := range read {
		if !q.mayWant(word) {
			continue
		}
		for ; len(inside) > 0 && (word == Break || inside[0] <= end-passageLength); inside = inside[1:] {
			score += q.count(read[inside[0]], -1)
		}
		if word == Break {
			score, start = 0, end+1
			continue
		}
		inside = append(inside, end)
		if score += q.count(word, 1); score > best+rounding {
			passage, best = q.centred(read[start:], end+1-start), score
		}
	}
	for _, at := range inside {
		q.count(read[at], -1)
	}
	return passage, best
}

// centred returns the passage that has in its middle the terms of the one that ends at end.
func (q *Query) centred(text []Word, end int) []Word {
	start := max(0, end-passageLength)
	start += slices.IndexFunc(text[start:end], q.wants)
	spare := max(nearby, (passageLength-(end-start))/2)
	passage := text[max(0, start-spare):min(len(text), end+spare)]
	if next := slices.Index(passage, Break); next >= 0 {
		return passage[:next]
	}
	return passage
}

// An Account is how far a passage accounts for a query's texts.
type Account struct {
	Share    float64  // the mean, over the texts, of the share of its terms that the passage holds
	Words    int      // how many terms it holds
	Holds    []string // the texts of which it holds every term
	Quotes   []string // those that it holds word for word
	Prose    bool     // most of what it holds stands in prose
	Related  int      // how many of its words near a term the user wrote
	Prompted int      // how many of the texts' words the user wrote
}

// Account measures a passage that Best gave.
func (q *Query) Account(passage []Word) Account {
	a := Account{Prompted: q.prompted}
	plain, related := make([]Word, len(passage)), map[Word]bool{}
	for i, word := range passage {
		q.count(word, 1)
		if plain[i] = word &^ inProse; q.said[plain[i]] && slices.ContainsFunc(passage[max(0, i-nearby):min(len(passage), i+nearby+1)], q.wants) {
			related[plain[i]] = true
		}
	}
	var held, prose float64
	for _, t := range q.terms {
		a.Words += min(t.seen, 1)
		held, prose = held+t.weight*float64(min(t.seen, 1)), prose+t.weight*float64(min(t.proses, 1))
	}
	a.Share, a.Prose, a.Related = held/float64(len(q.texts)), 2*prose >= held, len(related)
	for _, t := range q.texts {
		if !slices.ContainsFunc(t.terms, func(i int) bool { return q.terms[i].seen == 0 }) {
			if a.Holds = append(a.Holds, t.text); holdsInOrder(plain, t.words) {
				a.Quotes = append(a.Quotes, t.text)
			}
		}
	}
	for _, word := range passage {
		q.count(word, -1)
	}
	return a
}

func holdsInOrder(passage, phrase []Word) bool {
	for ; len(passage) >= len(phrase); passage = passage[1:] {
		if slices.Equal(passage[:len(phrase)], phrase) {
			return true
		}
	}
	return false
}
