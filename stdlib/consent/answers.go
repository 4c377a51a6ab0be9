package consent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// hear returns the readings of a prompt, or of a question as its answer leaves it and then of that answer.
func (g *Grammar) hear(u Utterance) []*reading {
	answer := g.read(u.Text, false)
	if u.Question == "" {
		return []*reading{answer}
	}
	asked := g.read(u.Question, true)
	for i := range answer.clauses {
		if c := &answer.clauses[i]; c.refers && c.referent == nil {
			c.referent = asked.topic()
		}
	}
	// Only what was asked has been answered, and not whatever else the agent put beside it.
	asked.clauses = slices.DeleteFunc(asked.clauses, func(c clause) bool { return !c.sentence[len(c.sentence)-1].asks })
	qualified := slices.ContainsFunc(answer.clauses, func(c clause) bool { return c.mood > ban || g.has(c.words, subordinator) })
	switch {
	case answer.refuses:
		asked.clauses = slices.DeleteFunc(asked.clauses, func(c clause) bool { return c.mood != wish })
		for i := range asked.clauses {
			asked.clauses[i].mood = ban
		}
	case answer.assents && !qualified && !g.has(split(u.Question), alternative):
	default:
		g.fillIn(answer, split(u.Question))
		asked.clauses = nil
	}
	return []*reading{asked, answer}
}

// topic returns what a question proposes to act on, or else what it starts by speaking of.
func (r *reading) topic() []word {
	for _, c := range slices.Backward(r.clauses) {
		if c.mood == wish {
			return slices.Concat(c.words[1:], c.referent)
		}
	}
	if len(r.clauses) == 0 {
		return nil
	}
	return r.clauses[0].words
}

// fillIn gives an answer that is only a name the verb of its question: "Which branch should I delete?"
func (g *Grammar) fillIn(answer *reading, asked []word) {
	if len(answer.clauses) != 1 || !g.at(asked).is(question) {
		return
	}
	c := &answer.clauses[0]
	for i := range asked {
		m := g.at(asked[i:])
		if verb := asked[i+m.length:]; m.is(offer) && g.isVerb(verb) && c.mood <= wish && !g.isVerb(c.words) {
			c.mood, c.words, c.sentence = wish, slices.Concat(verb[:1], c.words), slices.Concat(asked, c.sentence)
			return
		}
	}
}

// Answers returns what the user answered, if tool is one by which a host puts questions to them.
// The questions are the call's, so that a result can add none.
func (g *Grammar) Answers(tool string, input, output any) (answers []Utterance) {
	if !slices.Contains(g.asking, tool) {
		return nil
	}
	text, _ := output.(string)
	if text != "" {
		_ = json.Unmarshal([]byte(text), &output) // some hosts give JSON as text, and others prose
	}
	questions, _ := field(input, "questions").([]any)
	if questions == nil {
		questions = []any{input}
	}
	// The agent wrote the questions, and could spell an answer in one.
	if slices.ContainsFunc(questions, func(q any) bool { return strings.Contains(fmt.Sprint(q), equals) }) {
		text = ""
	}
	keys := answerKeys(questions)
	for i, q := range questions {
		question, _ := field(q, "question").(string)
		var chosen []string
		for _, key := range keys[i] {
			chosen = append(chosen, choices(field(field(output, "answers"), key))...)
		}
		if chosen == nil {
			chosen, text = quotedAnswer(text, question)
		}
		for _, answer := range chosen {
			answers = append(answers, Utterance{question, answer})
		}
	}
	return answers
}

// answerKeys returns what a host may file each question's answer under: its text, and its id or else its index.
// A key that two different questions share answers neither.
func answerKeys(questions []any) [][]string {
	keys, owners, shared := make([][]string, len(questions)), map[string]string{}, map[string]bool{}
	for i, q := range questions {
		question, _ := field(q, "question").(string)
		id, _ := field(q, "id").(string)
		keys[i] = slices.Compact([]string{question, cmp.Or(id, strconv.Itoa(i))})
		for _, key := range keys[i] {
			if owner, taken := owners[key]; taken && owner != question {
				shared[key] = true
			}
			owners[key] = question
		}
	}
	for i := range keys {
		keys[i] = slices.DeleteFunc(keys[i], func(key string) bool { return shared[key] })
	}
	return keys
}

func field(object any, key string) any {
	fields, _ := object.(map[string]any)
	return fields[key]
}

func choices(v any) (chosen []string) {
	switch v := v.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			chosen = append(chosen, choices(item)...)
		}
	case map[string]any:
		return choices(v["answers"])
	}
	return chosen
}

const equals = `"="`

var answerEnd = regexp.MustCompile(`"(?:, "|\.(?:\s|$)| user notes:| selected preview:|$)`)

// quotedAnswer finds "QUESTION"="ANSWER", and returns the text after it too.
func quotedAnswer(text, question string) (chosen []string, rest string) {
	_, after, found := strings.Cut(text, `"`+question+equals)
	if end := answerEnd.FindStringIndex(after); found && end != nil {
		return []string{after[:end[0]]}, after[end[0]+1:]
	}
	return nil, text
}
