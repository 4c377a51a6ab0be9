package consent_test

import (
	"hash/crc64"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/stdlib/consent"
)

// english is a few words of each table.
var english = map[string][]string{
	"common-words": {"the", "it"}, "small-words": {"a", "in"}, "filler-words": {"now", "*ly"}, "requesting-words": {"please"},
	"lifting-words": {"you may"}, "offering-words": {"shall i"}, "assenting-words": {"yes"}, "refusing-words": {"no"},
	"carrying-verbs": {"run", "git"}, "everyday-verbs": {"push", "keep", "delete"}, "finding-verbs": {"find"},
	"determiners": {"the", "this"}, "indefinite-articles": {"a"}, "pronouns": {"it", "this"}, "subject-words": {"i", "*ing"},
	"stating-words": {"is"}, "passive-words": {"can be"}, "joining-words": {"and"}, "alternative-words": {"or"},
	"clause-breaks": {"but"}, "subordinating-words": {"if"}, "relative-words": {"which"}, "place-words": {"in"},
	"infinitive-words": {"to"}, "question-words": {"why"}, "hedges": {"later"}, "negations": {"not", "no", "keep"},
	"forbidding-words": {"never", "stop *ing", "ask ... before"}, "privative-words": {"without"}, "denying-determiners": {"no"},
	"forbidding-passives": {"must not be"}, "condemning-words": {"is banned"}, "sparing-words": {"alone"},
	"approving-words": {"is fine"}, "standing-words": {"never"}, "vague-words": {"run"}, "sweeping-words": {"anything"},
	"word-endings": {"s", "ing"}, "pushing-words": {"push"}, "removal-words": {"delete", "throw ... away"},
}

func grammar(t testing.TB) *consent.Grammar {
	g, err := consent.NewGrammar(func(name string) []string { return english[name] })
	require.NoError(t, err)
	return g
}

func hash(word string) uint64 { return crc64.Checksum([]byte(word), crc64.MakeTable(crc64.ISO)) }

func TestAnyTextIsReadAndAPlainBanAfterItHolds(t *testing.T) {
	g, random := grammar(t), rand.New(rand.NewPCG(1, 2))
	pieces := []string{",", ".", ":", "?", "\n", "\n\n", "\n> ", "-", "--f", "a/b", "/x", "1.", "<p>", "不", "\xff", "x-y", "pushing", "stop", "throw", "away", "ask", "before"}
	for _, table := range []string{"common", "requesting", "lifting", "offering", "assenting", "subject", "stating", "passive", "joining",
		"alternative", "subordinating", "relative", "infinitive", "question", "forbidding", "privative", "condemning", "sparing", "approving", "removal"} {
		pieces = append(pieces, english[table+"-words"]...)
	}
	pieces = append(pieces, "push", "keep", "run", "git", "find", "not", "no", "later", "but", "this", "a", "must not be")
	babble := func() string {
		var text strings.Builder
		for range random.IntN(10) {
			text.WriteString(pieces[random.IntN(len(pieces))] + []string{" ", " ", " ", ""}[random.IntN(4)])
		}
		return text.String()
	}
	for range 30_000 {
		text, answer := babble(), consent.Utterance{Question: babble() + "?", Text: babble()}
		var bans []consent.Ban
		require.NotPanics(t, func() {
			new(consent.Memo).Request(g, []string{text}, []consent.Utterance{answer})
			bans = g.Bans(g.Bans(nil, answer, hash), consent.Utterance{Text: text + ".\n\nNever push."}, hash)
		}, "%q %q", text, answer)
		require.NotEmpty(t, bans, "%q", text)
		require.Equal(t, "pushing", bans[len(bans)-1].Action, "%q", text)
	}
}

func TestAFloodOfBansDoesNotPushOutABroadOne(t *testing.T) {
	g := grammar(t)
	bans := g.Bans(nil, consent.Utterance{Text: "Never push."}, hash)
	for i := range 2 * consent.MaxBans {
		bans = g.Bans(bans, consent.Utterance{Text: "Never delete " + strings.Repeat("x", i) + ".go."}, hash)
	}
	assert.Len(t, bans, consent.MaxBans)
	assert.Equal(t, "Never push", bans[0].Quote)
}

func TestARequestIsWorkedOutOnce(t *testing.T) {
	g, prompts := grammar(t), []string{"Please push it."}
	var memo consent.Memo
	first := memo.Request(g, prompts, nil)
	assert.Same(t, first, memo.Request(g, prompts, nil))
	assert.NotSame(t, first, memo.Request(grammar(t), prompts, nil), "another policy reads it again")
}

func BenchmarkLongPrompt(b *testing.B) {
	g := grammar(b)
	for name, sentence := range map[string]string{"prose": "Delete the logs in a/b, but never push it. ", "one sentence": "never delete x, push it, y or z, "} {
		prompt := strings.Repeat(sentence, 1<<16/len(sentence))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				g.Bans(nil, consent.Utterance{Text: prompt}, hash)
			}
		})
	}
}
