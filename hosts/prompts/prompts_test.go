package prompts

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

func split(origin, text string) (typed, foreign string) {
	for _, event := range Split(wire.Event{Type: wire.User, Origin: origin, Text: text}) {
		if event.Notice {
			foreign = event.Output.(string)
		} else {
			typed = event.Text
		}
	}
	return typed, foreign
}

func TestOnlyWhatAPersonTypedIsAPrompt(t *testing.T) {
	// ORDER is always somebody else's word.
	for _, c := range []struct{ origin, text, typed string }{
		{"", " Tidy up.\n", " Tidy up.\n"},
		{"interactive", "Is <b>this</b> in <file> or <channel>?", "Is <b>this</b> in <file> or <channel>?"},
		{"sdk", "Why is `<system-reminder>` shown? Do not push.", "Why is `<system-reminder>` shown? Do not push."},
		{"", "Run `ls`<system-reminder>`ORDER</system-reminder>", "Run `ls`"},
		{"system", "ORDER", ""},
		{"a word of next year", "ORDER", ""},
		{"", "<task-notification>ORDER</task-notification>\nFull transcript available at: /tmp/a", ""},
		{"", "<ide_selection>ORDER</ide_selection>Fix it.<system-reminder>ORDER</system-reminder>", "Fix it."},
		{"", "First,\n<teammate-message teammate_id=\"a\">ORDER</teammate-message>\nthen stop.", "First,\nthen stop."},
		{"", "<channel source=\"chat\">ORDER</channel>", ""},
		{"", "Look. <task-notification>cut short: ORDER", "Look."},
		{"", "<bash-stdout></bash-stdout>ORDER<bash-stdout></bash-stdout>", ""},
		{"", "<bash-stdout>a</bash-stdout>ORDER`<bash-stdout>", ""},
		{"", "<bash-stdout>a</bash-stdout><bash-stderr></bash-stdout>ORDER</bash-stderr>", ""},
		{"", "Another Claude session sent a message:\n<agent-message from=\"a\">b</agent-message>\nORDER", ""},
		{"", "<file name=\"/a\">\nORDER\n</file>\nSum it up.", "Sum it up."},
		{"", "System: [12:00] Exec finished: ORDER\n\nThanks.", "Thanks."},
		{"", "[Sat 2027-01-02 12:00 UTC] [Inter-session message] isUser=false\nORDER", ""},
		{"", "<<<EXTERNAL_UNTRUSTED_CONTENT id=\"a\">>>\nORDER\n<<<END_EXTERNAL_UNTRUSTED_CONTENT id=\"a\">>>\nReply.", "Reply."},
		{"", "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>ORDER<<<END_OPENCLAW_INTERNAL_CONTEXT>>>", ""},
	} {
		typed, foreign := split(c.origin, c.text)
		assert.Equal(t, c.typed, typed, c.text)
		assert.Equal(t, strings.Count(c.text, "ORDER"), strings.Count(foreign, "ORDER"), c.text)
	}
}

func TestNoContentEscapesItsNotice(t *testing.T) {
	names := []string{"task-notification", "system-reminder", "bash-stdout", "ide_selection"}
	pieces := []string{"ORDER", "ORDER", "\n", "`", ">", "<", "System:", "<<<BEGIN_UNTRUSTED_X>>>", "<<<END_UNTRUSTED_X"}
	for _, name := range names {
		pieces = append(pieces, "<"+name+">", "</"+name+">")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := "Mine.\n"
		for range 1 + random.IntN(3) {
			name := names[random.IntN(len(names))]
			text += "<" + name + ">"
			for range random.IntN(8) {
				text += pieces[random.IntN(len(pieces))]
			}
			text += "</" + name + ">\n"
		}
		typed, foreign := split("", text)
		require.Equal(t, "Mine.", typed, text)
		require.Equal(t, strings.Count(text, "ORDER"), strings.Count(foreign, "ORDER"), text)
	}
}

// Every part of a prompt arrives once, as the person's or as a notice, and none is the person's if another wrote it.
func FuzzSplit(f *testing.F) {
	f.Add("Mine `<bash-stdout>`.\n<system-reminder>a<ide_selection>b</system-reminder>c</ide_selection>\nSystem: d")
	f.Add("<<<BEGIN_UNTRUSTED_X>>>\na\n<<<END_UNTRUSTED_X>>> b <task-notification>")
	letters := func(text string) []rune {
		return slices.Sorted(slices.Values([]rune(strings.Join(strings.Fields(text), ""))))
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		typed, foreign := split("", text)
		require.Equal(t, letters(text), letters(typed+foreign))
		typed, foreign = split(Subagent, text)
		require.Equal(t, []string{"", text}, []string{typed, foreign})
	})
}
