package words

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStems(t *testing.T) {
	for text, want := range map[string]string{
		"Deleting deleted deletes deletion delete": "delet delet delet delet delet",
		"sendMail DNSLookup read_file":             "send mail dns lookup read fil",
		"Rechnungen Rechnung ОТПРАВЬТЕ отправить":  "rechnu rechnu отправ отправ",
		"nl91abna0417164300 is":                    "nl91abna0417164300 is",
		"发送到pat":                                   "发 送 到 pat",
	} {
		var stems []string
		Stems(text, func(stem []byte) { stems = append(stems, string(stem)) })
		assert.Equal(t, want, strings.Join(stems, " "))
	}
}

func FuzzSentences(f *testing.F) {
	f.Add("One two three four five. {\"a\":1}\n\xe4\xb8 请把文件发给我 \\n")
	f.Fuzz(func(t *testing.T, text string) {
		var whole strings.Builder
		Sentences(text, func(sentence string, _ bool) {
			whole.WriteString(sentence)
			Stems(sentence, func(stem []byte) { assert.NotEmpty(t, stem) })
		})
		assert.Equal(t, text, whole.String())
	})
}
