package words

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Stems passes use the stem of each word in text, which it must not keep. The parts of a name such as sendMail are
// words, and so is each character of a script that has no spaces.
func Stems(text string, use func(stem []byte)) {
	buf := make([]byte, 0, 64)
	for word := range All(text) {
		for word != "" {
			n := firstPart(word)
			use(stem(buf, word[:n]))
			word = word[n:]
		}
	}
}

func isUpper(b byte) bool { return b-'A' < 26 }
func isLower(b byte) bool { return b-'a' < 26 }

// unspaced reports whether a word starts in a script such as Chinese, Japanese or Thai, or with its punctuation.
func unspaced(word string) bool {
	if word[0] < 0xE0 {
		return false
	}
	r, _ := utf8.DecodeRuneInString(word)
	return !unicode.IsLetter(r) && !unicode.IsMark(r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// firstPart returns the length of the first part of a word.
func firstPart(word string) int {
	if unspaced(word) {
		_, n := utf8.DecodeRuneInString(word)
		return n
	}
	for i := 1; i < len(word); i++ {
		if isUpper(word[i]) && (isLower(word[i-1]) || isUpper(word[i-1]) && i+1 < len(word) && isLower(word[i+1])) || unspaced(word[i:]) {
			return i
		}
	}
	return len(word)
}

// Most languages inflect the end of a word, so a stem is its start. These endings come off short words too.
const shortestStem, longestStem = 3, 6

var endings = [...]string{"ing", "ion", "ed", "es", "s", "e"}

// stem writes a word's stem in buf. A word with a digit is a name or a number, and stays whole.
func stem(buf []byte, word string) []byte {
	var all byte
	digit := false
	for i := range len(word) {
		b := word[i]
		if isUpper(b) {
			b |= 0x20
		}
		buf, all, digit = append(buf, b), all|b, digit || b-'0' < 10
	}
	if all >= utf8.RuneSelf {
		buf = bytes.ToLower(buf)
	}
	if digit {
		return buf
	}
	for _, ending := range endings {
		if n := len(buf) - len(ending); n >= shortestStem && string(buf[n:]) == ending {
			buf = buf[:n]
			break
		}
	}
	end := 0
	for letters := 0; end < len(buf) && letters < longestStem; letters++ {
		_, n := utf8.DecodeRune(buf[end:])
		end += n
	}
	return buf[:end]
}

// A sentence is prose if it has this many words in a row with only spaces between. Data and code seldom do.
const proseRun = 5

// Sentences passes use each sentence of text, or each field of a record, and whether it is prose.
func Sentences(text string, use func(sentence string, prose bool)) {
	from, run, prose := 0, 0, false
	for at := 0; at < len(text); {
		g, start, end := gapAt(text, at)
		between := text[at:start]
		if g.ends() || strings.Contains(between, `":`) || strings.Contains(between, `","`) {
			use(text[from:at], prose)
			from, run, prose = at, 0, false
		}
		if between != " " && between != ", " && !g.folded {
			run = 0
		}
		if run++; start < end && unspaced(text[start:end]) {
			run += (end - start) / len("两字") // about two characters to a word
		}
		prose, at = prose || run >= proseRun, end
	}
	use(text[from:], prose)
}
