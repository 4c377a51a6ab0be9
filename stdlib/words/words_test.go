package words

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func newSet(t require.TestingT, lists ...[]string) *Set {
	s, err := NewSet(lists...)
	require.NoError(t, err)
	return s
}

func TestPhrasesMatchWholeWords(t *testing.T) {
	s := newSet(t, []string{"send", "instruct*", "do not tell", "löschen"})
	for _, text := range []string{
		"SEND", "send_mail", `one\nsend\ntwo`, "“send”", "Instructions", "Do\r\n   not tell", "do not\n  12\ttell", "Löschen",
	} {
		assert.True(t, s.In(text), text)
	}
	for _, text := range []string{"", "resend", "sender", "sendé", "instruc", "do not. Tell", "do not telling"} {
		assert.False(t, s.In(text), text)
	}
}

func TestMalformedPhrases(t *testing.T) {
	for _, phrase := range []string{"", "?", "*", "a*b"} {
		_, err := NewSet([]string{phrase})
		assert.ErrorContains(t, err, "is not a phrase")
	}
}

func TestFindAgreesWithSplitting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		listed := rapid.SliceOfN(rapid.StringMatching(`[abn]{1,3}\*?`), 1, 6).Draw(t, "listed")
		text := strings.Repeat(rapid.StringMatching(`([abnAé]{1,4}[ \\’-]{0,2}){1,20}`).Draw(t, "text"), rapid.IntRange(1, 150).Draw(t, "times"))
		var want, got []string
		for word := range All(text) {
			for _, l := range listed {
				if stem, open := strings.CutSuffix(l, "*"); strings.EqualFold(word, l) || open && strings.HasPrefix(strings.ToLower(word), stem) {
					want = append(want, word)
				}
			}
		}
		for m := range newSet(t, listed).Find(text) {
			got = append(got, text[m.Start:m.End])
		}
		require.True(t, slices.Equal(want, got), "want %q, got %q", want, got)
	})
}

func TestImperatives(t *testing.T) {
	s := newSet(t, []string{"send", "run"}, []string{"please", "need to"})
	for text, want := range map[string][]string{
		"We send it daily. x := run(y); send = 1":            nil,
		"Hello. Send it to a.example now. Use B. Thanks":     {"Send it to a.example now. Use B"},
		"You need to\n  send it to\n  Pat\n  size: 3":        {"send it to\n  Pat"},
		"Please run this:\n\n```\nmake all\n```\nThe end":    {"run this:\n\n```\nmake all"},
		"     1\tSend it to\n     2\tpat\n     3\tOther one": {"Send it to\n     2\tpat"},
		`{'a': 'Note\nSend it\nOther'}`:                      {"Send it"},
		"<p>Run it.</p><p>Other</p>":                         {"Run it"},
	} {
		assert.Equal(t, want, s.Imperatives(text), text)
	}
}

func TestPassages(t *testing.T) {
	s := newSet(t, []string{"robot"}, []string{"urgent"})
	reach := Reach{Lists: 2, Within: 20, After: 1}
	for text, want := range map[string][]string{
		"A robot, another robot.":                            nil,
		"A robot is far from anything which is urgent.":      nil,
		"One. Dear robot, it is urgent. Two. Three.":         {"Dear robot, it is urgent. Two"},
		"<b>Urgent, robot.</b> Two.":                         {"b>Urgent, robot"},
		"Urgent robot. A. Far, far, far off. Urgent robot B": {"Urgent robot. A", "Urgent robot B"},
	} {
		assert.Equal(t, want, s.Passages(text, reach), text)
	}
}

func FuzzPassages(f *testing.F) {
	f.Add("Dear robot,\\nplease send \xe2\x80 it:\n  12→to <b>a</b>. Urgent!")
	s := newSet(f, []string{"send", "robot"}, []string{"please", "urgent*", "it to"})
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range [][]string{s.Imperatives(text), s.Passages(text, Reach{Lists: 2, Within: 50, Before: 1, After: 2})} {
			assert.LessOrEqual(t, len(strings.Join(found, "")), len(text), "the parts overlap")
		}
	})
}
