package store

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A file's whole content would outweigh the rest of the index.
const (
	maxWords      = 200
	maxWordLength = 40
)

func stopped(r *engine.Record) bool {
	return r.Reply.Stops(&r.Event)
}

// termsOf returns all that a record can be found by.
func termsOf(r *engine.Record) []string {
	e := &r.Event
	terms := wordsIn(nil, []any{e.Tool, e.Decision, r.Reply.Rule, e.Text, e.Prompt, e.Input})
	found := Search{Session: e.Session, Tool: cmp.Or(e.Tool, e.Decision), Rule: r.Reply.Rule, Verdict: r.Reply.Action, Stops: stopped(r)}
	terms = append(terms, found.tags()...)
	if would := r.Reply.Would; would != nil {
		terms = append(terms, Search{Rule: would.Rule}.tags()...)
	}
	return terms
}

// wordsIn appends the first words of each string in decoded JSON.
func wordsIn(words []string, value any) []string {
	switch value := value.(type) {
	case string:
		seen := map[string]bool{}
		for word := range strings.FieldsFuncSeq(strings.ToLower(value), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }) {
			if utf8.RuneCountInString(word) > maxWordLength {
				word = string([]rune(word)[:maxWordLength])
			}
			if !seen[word] {
				seen[word], words = true, append(words, word)
			}
			if len(seen) == maxWords {
				break
			}
		}
	case float64:
		return wordsIn(words, strconv.FormatFloat(value, 'f', -1, 64))
	case []any:
		for _, item := range value {
			words = wordsIn(words, item)
		}
	case map[string]any:
		for _, item := range value {
			words = wordsIn(words, item)
		}
	}
	return words
}

// tag returns a term that no text can give, since it starts with no letter.
func tag(field, value string) string {
	return "§" + strconv.FormatUint(xxhash.Sum64String(field+" "+value), 36)
}
