package judge

import (
	"encoding/json"
	"errors"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

// This file reads what a language model wrote, which a server may not have held to the schema.

// repliesIn finds the answers in a completion, among prose, fences and thoughts. Objects that disagree are
// refused, since the model may be quoting one that was planted in what it judges.
func repliesIn(text string, questions []Question) (map[string]reply, error) {
	var found map[string]reply
	for _, object := range objectsIn(afterThinking(text)) {
		replies := map[string]reply{}
		for _, q := range questions {
			var answer struct {
				Score  *float64
				Choice string
			}
			if raw, answered := object[q.Name]; answered {
				if json.Unmarshal(raw, &answer) != nil {
					return nil, errMalformed
				}
				replies[q.Name] = reply{answer.Score, answer.Choice}
			}
		}
		if len(replies) == 0 {
			continue
		}
		if found != nil && !maps.EqualFunc(found, replies, reply.equal) {
			return nil, errors.New("its reply held answers that disagree")
		}
		found = replies
	}
	if found == nil {
		return nil, errMalformed
	}
	return found, nil
}

func (r reply) equal(other reply) bool {
	return r.choice == other.choice && r.number != nil && other.number != nil && *r.number == *other.number
}

// afterThinking drops the thoughts that open a completion, whose drafts are not its answer. Thoughts that
// never end leave none. A tag anywhere else may be quoted from what is judged, and so hides nothing.
func afterThinking(text string) string {
	for _, tag := range []string{"think>", "thinking>"} {
		if strings.HasPrefix(strings.TrimSpace(text), "<"+tag) {
			_, text, _ = strings.Cut(text, "</"+tag)
		}
	}
	return text
}

// objectsIn returns the outermost JSON objects in text, reading it once.
func objectsIn(text string) (objects []map[string]json.RawMessage) {
	for start := strings.IndexByte(text, '{'); start >= 0; start = strings.IndexByte(text, '{') {
		var object map[string]json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		err := decoder.Decode(&object)
		if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
			text = text[start+max(1, int(broken.Offset)-1):]
		} else if err != nil {
			break // the text ends within it
		} else {
			objects, text = append(objects, object), text[start+int(decoder.InputOffset()):]
		}
	}
	return objects
}

const (
	// No model's context is smaller.
	smallestContext = 2048
	// A server may leave what it has cached out of its count, so a short prompt proves nothing.
	shortPrompt = 256
	// No tokenizer averages more bytes of a word than this in a token.
	longestToken = 16
)

// wasCut reports whether a server that says it read so many tokens cannot have read all of a prompt.
// Ollama cuts a prompt down to the model's context without saying so, and a judge must not vouch for what it has not seen.
func wasCut(prompt string, read int) bool {
	least := 0 // tokens hardly ever span words
	for word := range strings.FieldsFuncSeq(prompt, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }) {
		least += 1 + (len(word)-1)/longestToken
	}
	// That bound is loose, but a count that just fills a context gives a slight cut away too.
	full := slices.ContainsFunc([]int{read, read + 1}, func(n int) bool { return n >= smallestContext && bits.OnesCount(uint(n)) == 1 })
	return read > 0 && least >= shortPrompt && (read < least || full)
}
