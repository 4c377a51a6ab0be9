package consent_test

import (
	"hash/crc64"
	"math/rand/v2"
	"slices"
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
	"question-tools": {"ask"}, "word-endings": {"s", "ing"}, "pushing-words": {"push"}, "removal-words": {"delete", "throw ... away"},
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
			bans, _ = g.Bans(nil, answer, hash)
			bans, _ = g.Bans(bans, consent.Utterance{Text: text + ".\n\nNever push."}, hash)
		}, "%q %q", text, answer)
		require.NotEmpty(t, bans, "%q", text)
		require.Equal(t, "pushing", bans[len(bans)-1].Action, "%q", text)
	}
}

func TestAFloodOfBansDoesNotPushOutABroadOne(t *testing.T) {
	g := grammar(t)
	bans, _ := g.Bans(nil, consent.Utterance{Text: "Never push."}, hash)
	for i := range 2 * consent.MaxBans {
		bans, _ = g.Bans(bans, consent.Utterance{Text: "Never delete " + strings.Repeat("x", i) + ".go."}, hash)
	}
	assert.Len(t, bans, consent.MaxBans)
	assert.Equal(t, "Never push", bans[0].Quote)
}

func TestJoinedBansKeepABroadOneAndRepeatNone(t *testing.T) {
	g := grammar(t)
	broad, _ := g.Bans(nil, consent.Utterance{Text: "Never push."}, hash)
	var flood []consent.Ban
	for i := range consent.MaxBans {
		flood, _ = g.Bans(flood, consent.Utterance{Text: "Never delete " + strings.Repeat("x", i+1) + ".go."}, hash)
	}
	joined := consent.Join(broad, flood)
	assert.Len(t, joined, consent.MaxBans)
	assert.Equal(t, broad[0], joined[0])
	assert.Equal(t, broad, consent.Join(broad, broad))
}

func TestAnAnswerGoesToItsOwnQuestion(t *testing.T) {
	answers := func(pushID, deleteID string, given map[string]any) []consent.Utterance {
		return grammar(t).Answers("ask", map[string]any{"questions": []any{
			map[string]any{"question": "Push?", "id": pushID}, map[string]any{"question": "Delete?", "id": deleteID},
		}}, map[string]any{"answers": given})
	}
	pushOnly := []consent.Utterance{{Question: "Push?", Text: "yes"}}
	assert.Equal(t, pushOnly, answers("", "", map[string]any{"0": "yes"}))
	assert.Equal(t, pushOnly, answers("", "", map[string]any{"Push?": "yes"}))
	assert.Equal(t, pushOnly, answers("1", "2", map[string]any{"1": "yes"}), "an id is not the next question's index")
	assert.Empty(t, answers("a", "a", map[string]any{"a": "yes"}))
	assert.Empty(t, answers("", "Push?", map[string]any{"Push?": "yes"}))
}

func TestAnIndentedQuotationWishesNothing(t *testing.T) {
	for _, indent := range []string{"", "  ", "\t"} {
		request := new(consent.Memo).Request(grammar(t), []string{"This is the note.\n" + indent + "> Please delete the logs."}, nil)
		assert.Empty(t, request.Wishes, "%q", indent)
	}
}

func TestABlockOfCodeWishesOnlyIfItIsHandedOver(t *testing.T) {
	const block = "\n```sh\ngit push\n```\n"
	for prompt, wished := range map[string]bool{
		block: true, "Please run this." + block: true, block + "\nPlease run it.": true,
		"This is the log." + block: false, "Explain the script." + block: false, block + "\nRun the tests.": false,
	} {
		wishes := new(consent.Memo).Request(grammar(t), []string{prompt}, nil).Wishes
		assert.Equal(t, wished, slices.ContainsFunc(wishes, func(p consent.Phrase) bool { return p.Text == "push" }), "%q", prompt)
	}
}

func TestWhatIsKeptOfAPromptIsInProportionToIt(t *testing.T) {
	g, long := grammar(t), strings.Repeat("x ", 2000)
	prompt := "Delete the " + long + ". " + strings.Repeat("Push it. ", 500)
	kept := 0
	for _, wish := range new(consent.Memo).Request(g, []string{prompt}, nil).Wishes {
		kept += len(wish.Text)
	}
	assert.Less(t, kept, 20*len(prompt))
	bans, _ := g.Bans(nil, consent.Utterance{Text: "Never delete " + long}, hash)
	assert.Less(t, len(bans[0].Names), 100)
}

func FuzzClauses(f *testing.F) {
	for _, text := range []string{
		"Please push it, but never delete a/b.go or the logs.", "yes", "no, keep the branch alone", "The branch can be deleted if it is fine",
		"Never:\n\n1. push\n2) run git push --force\n  > you may push", "```sh\ngit push\n```", "<note>/push 不要 push\xff</note>",
		"Stop pushing without running this, and ask me before throw-it-away…",
	} {
		f.Add("Shall I push this or delete it?", text)
		f.Add("", text)
	}
	g := grammar(f)
	before, _ := g.Bans(nil, consent.Utterance{Text: "Never push. Never find a/b."}, hash)
	f.Fuzz(func(t *testing.T, question, text string) {
		said := consent.Utterance{Question: question, Text: text}
		for _, wish := range new(consent.Memo).Request(g, []string{text}, []consent.Utterance{said}).Wishes {
			require.NotEmpty(t, wish.Text)
		}
		bans, _ := g.Bans(before, said, hash)
		require.LessOrEqual(t, len(bans), consent.MaxBans)
		for _, b := range bans {
			require.True(t, b.Action != "" || len(b.Names) > 0, "a ban on nothing: %+v", b)
		}
	})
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
