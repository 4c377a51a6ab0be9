package consent

import (
	"fmt"
	"slices"
	"strings"
)

// In a phrase, this stands for up to widestGap words.
const (
	ellipsis  = "..."
	widestGap = 5
)

// Phrases finds which of some phrases a run of words starts with.
//
// A word of a phrase may start or end with *, and "..." stands for up to five words.
type Phrases struct {
	byWord    map[string][]phrase // those whose first word has no wildcard
	byInitial [256][]phrase       // the others, by its first byte
}

type phrase struct {
	words []string
	roles role
}

// NewPhrases returns a table of phrases.
func NewPhrases(table []string) (*Phrases, error) {
	p := &Phrases{}
	return p, p.add(table, 1)
}

func (p *Phrases) add(table []string, roles role) error {
	if p.byWord == nil {
		p.byWord = map[string][]phrase{}
	}
	for _, text := range table {
		var words []string
		for field := range strings.FieldsSeq(strings.ToLower(text)) {
			if strings.IndexFunc(field, standsAlone) < 0 {
				words = append(words, field)
				continue
			}
			words = append(words, strings.Split(field, "")...)
		}
		if len(words) == 0 || words[0] == ellipsis || words[len(words)-1] == ellipsis || slices.ContainsFunc(words, isMalformed) {
			return fmt.Errorf("%q is not a phrase: want words, of which each may start or end with *, and ... between them", text)
		}
		if first := words[0]; strings.Contains(first, "*") {
			p.byInitial[first[0]] = append(p.byInitial[first[0]], phrase{words, roles})
		} else {
			p.byWord[first] = append(p.byWord[first], phrase{words, roles})
		}
	}
	return nil
}

func isMalformed(word string) bool {
	return word == "*" || strings.Count(word, "*") > 1 || strings.Contains(strings.Trim(word, "*"), "*")
}

// A match is the longest phrase that some words start with.
type match struct {
	roles  role // of every table that has a phrase so long
	length int
	fixed  int // how many of its words come before a gap
}

func (m match) is(roles role) bool { return m.roles&roles != 0 }

// at prefers a word that is listed to one that only has a listed ending.
func (p *Phrases) at(words []word) (best match) {
	if len(words) == 0 {
		return best
	}
	first := words[0].text
	for _, candidates := range [...][]phrase{p.byWord[first], p.byInitial[first[0]], p.byInitial['*']} {
		for _, phrase := range candidates {
			switch length := matchLength(phrase.words, words, true); {
			case length > best.length:
				best = match{phrase.roles, length, length}
				if gap := slices.Index(phrase.words, ellipsis); gap >= 0 {
					best.fixed = gap
				}
			case length == best.length && length > 0 && (phrase.words[0][0] != '*' || best.roles == 0):
				best.roles |= phrase.roles
			}
		}
	}
	return best
}

// matchLength returns how many words a phrase takes, or 0. It does not reach across punctuation.
func matchLength(phrase []string, words []word, first bool) int {
	if len(words) == 0 || !first && words[0].after != space {
		return 0
	}
	if phrase[0] == ellipsis {
		for skipped := 0; skipped <= widestGap && skipped < len(words) && words[skipped].after == space; skipped++ {
			if length := matchLength(phrase[1:], words[skipped:], false); length > 0 {
				return skipped + length
			}
		}
		return 0
	}
	if !fits(phrase[0], words[0]) {
		return 0
	}
	if len(phrase) == 1 {
		return 1
	}
	if length := matchLength(phrase[1:], words[1:], false); length > 0 {
		return 1 + length
	}
	return 0
}

func fits(pattern string, w word) bool {
	switch last := len(pattern) - 1; {
	case pattern[last] == '*':
		return strings.HasPrefix(w.text, pattern[:last]) && (!w.code || !isAlphanumeric(rune(pattern[0])))
	case pattern[0] == '*':
		return strings.HasSuffix(w.text, pattern[1:]) && len(w.text) > last+2 && !w.code
	}
	return w.text == pattern
}

// Objects returns the rest of each clause that starts with one of the phrases.
func (p *Phrases) Objects(clauses []string) (objects []string) {
	for _, clause := range clauses {
		words := split(clause)
		if m := p.at(words); m.length > 0 {
			objects = append(objects, strings.TrimLeft(clause[words[m.fixed-1].end:], " -"))
		}
	}
	return objects
}

// Before returns text up to the first of the phrases.
func (p *Phrases) Before(text string) string {
	words := split(text)
	for i, w := range words {
		if !w.bound && p.at(words[i:]).length > 0 {
			return strings.TrimSpace(text[:w.start])
		}
	}
	return text
}
