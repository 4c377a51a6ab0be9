package secrets

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// Whoever writes a call can have any word of it masked, by also giving it as a password:
// PASSWORD=destroy terraform destroy. Showing the word could leak a secret, and hiding it misleads the reader.

// HidesWordsOf reports whether a secret that could as well be words also stands where no pattern finds it in decoded JSON.
func (m *Masker) HidesWordsOf(v any, found []Secret) (hides bool) {
	if words := wordsAmong(found); words != nil {
		masked, _ := m.MaskJSON(v)
		eachText(masked, func(text string) {
			hides = hides || len(m.outsideMarkers(text, words.find(text))) > 0
		})
	}
	return hides
}

// HidesWordsOfCommands is [Masker.HidesWordsOf] for a parsed script.
func (m *Masker) HidesWordsOfCommands(commands []*shell.Command, found []Secret) bool {
	words := wordsAmong(found)
	if words == nil {
		return false
	}
	v, _ := viewOf(commands)
	text := []byte(strings.ReplaceAll(string(v.lines), "\x00", " "))
	for _, s := range slices.Concat(m.commands.find(string(v.lines)), m.anyText.find(string(v.words)), m.anyText.find(string(text))) {
		clear(text[s.start:s.end])
	}
	return len(words.find(string(text))) > 0
}

// wordsAmong leaves out the secrets that are one opaque token, which tells a reader no more than its placeholder.
func wordsAmong(found []Secret) *known {
	words := slices.DeleteFunc(slices.Clone(found), func(s Secret) bool { return !isOrdinary(s) && !strings.ContainsAny(s.value, " \t") })
	if len(words) == 0 {
		return nil
	}
	return newKnown(words)
}
