// Package words finds listed words and phrases in prose, and the sentences around them, in one pass.
// The lists are a policy's: this package knows only how text divides into words and sentences.
package words

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// MaxLists is how many lists a set can tell apart.
const MaxLists = 32

// A Set is some lists of phrases. It is safe for concurrent use.
//
// A phrase matches whole words, whatever their ASCII case and whatever punctuation or space parts
// them. A word that ends in * matches every word that starts so.
type Set struct {
	phrases []phrase
	table   func() *table
}

type phrase struct {
	words []string
	lists uint32 // a bit for each list that holds it
}

// A Match is one occurrence of a phrase.
type Match struct {
	Start, End int    // byte offsets; End is exclusive
	Lists      uint32 // a bit for each list that holds the phrase
}

// NewSet returns the set of these lists.
func NewSet(lists ...[]string) (*Set, error) {
	if len(lists) > MaxLists {
		return nil, fmt.Errorf("got %d lists of words, want at most %d", len(lists), MaxLists)
	}
	s := &Set{}
	for i, list := range lists {
		for _, text := range list {
			words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
				return r != '*' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
			})
			if len(words) == 0 || slices.ContainsFunc(words, isMalformed) {
				return nil, fmt.Errorf("%q is not a phrase: want words, of which each may end in *", text)
			}
			s.phrases = append(s.phrases, phrase{words, 1 << i})
		}
	}
	s.table = sync.OnceValue(func() *table { return newTable(s.phrases) })
	return s, nil
}

func isMalformed(word string) bool {
	stem := strings.TrimSuffix(word, "*")
	return stem == "" || strings.Contains(stem, "*")
}

// In reports whether text holds one of the phrases.
func (s *Set) In(text string) bool {
	for range s.Find(text) {
		return true
	}
	return false
}

// Find yields the matches in text, by where they start.
func (s *Set) Find(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		t := s.table()
		var hits [lanes][]hit
		for at := 0; at < len(text); {
			at = t.scan(text, at, &hits)
			for lane := range hits {
				for _, h := range hits[lane] {
					for _, p := range t.starts[h.state/t.width] {
						if end, ok := continues(text, h.end, p.words[1:]); ok && !yield(Match{wordStart(text, h.end), end, p.lists}) {
							return
						}
					}
				}
				hits[lane] = hits[lane][:0]
			}
		}
	}
}

// The words of a phrase may be this many bytes apart, which is room for a line break and its indent.
const widestGap = 24

// continues reports whether the words come next after position at, and where they end.
func continues(text string, at int, words []string) (end int, ok bool) {
	for _, want := range words {
		if at+1 < len(text) && text[at] == ' ' && text[at+1]-'a' < 26 && text[at+1] != want[0] {
			return 0, false // the usual case, settled without reading the word
		}
		g, start, end := gapAt(text, at)
		stem, open := strings.CutSuffix(want, "*")
		if start-at > widestGap || end-start < len(stem) || !open && end-start > len(stem) ||
			!strings.EqualFold(text[start:start+len(stem)], stem) || g.stop {
			return 0, false
		}
		at = end
	}
	return at, true
}
