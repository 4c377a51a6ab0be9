package words

import (
	"iter"
	"strings"
)

// escapes are the letters that mean white space after a backslash. Tools often return quoted text.
const escapes = "nrt"

// isLetter reports whether a word can start with b. The UTF-8 of punctuation and odd spaces starts with C2 or E2.
func isLetter(b byte) bool {
	return b|0x20-'a' < 26 || b-'0' < 10 || b > 0xC2 && b != 0xE2
}

func isTrailing(b byte) bool { return b&0xC0 == 0x80 }

func isEscape(text string, at int) bool {
	return at > 0 && text[at-1] == '\\' && strings.IndexByte(escapes, text[at]|0x20) >= 0
}

// nextWord returns the first word at or after position at, which is empty at the end of text.
func nextWord(text string, at int) (start, end int) {
	for start = at; start < len(text) && (!isLetter(text[start]) || isEscape(text, start)); start++ {
	}
	for end = start; end < len(text) && (isLetter(text[end]) || isTrailing(text[end])); end++ {
	}
	return start, end
}

// wordStart returns the start of the word that ends at end.
func wordStart(text string, end int) int {
	start := end
	for i := end - 1; i >= 0 && (isLetter(text[i]) || isTrailing(text[i])) && !isEscape(text, i); i-- {
		if !isTrailing(text[i]) {
			start = i
		}
	}
	return start
}

// All yields the words of text.
func All(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := nextWord(text, 0); start < end && yield(text[start:end]); {
			start, end = nextWord(text, end)
		}
	}
}

// A gap is what lies between two words.
type gap struct {
	lines  int  // line breaks, real or escaped
	folded bool // the line after them reads on from the one before
	stop   bool // a full stop or the like, then space
	colon  bool
	pause  bool // a comma, or what opens a list item, a comment, a quotation or a numbered line
	field  bool // the key of a record's field follows
	tag    bool // the start of a closing tag
}

func (g *gap) read(text string) {
	for i := range len(text) {
		switch b := text[i]; b {
		case '\n':
			if i == 0 || text[i-1] != '\\' {
				g.lines++
			}
		case 'n':
			g.lines++
		case '.', '!', '?':
			g.stop = g.stop || strings.ContainsAny(text[i:min(i+4, len(text))], " \r\n\\")
		case ':':
			g.colon = true
		case '<':
			g.tag = g.tag || strings.HasPrefix(text[i:], "</")
		case ',', ';', '>', ']', ')', '"', '\'', '*', '#', '\t', 0xE2:
			g.pause = true
		case '-', '/':
			g.pause = g.pause || len(text) > 1
		}
	}
}

// gapAt returns the gap that starts at position at, and the word after it. A line's number is part of the gap.
func gapAt(text string, at int) (g gap, start, end int) {
	start, end = nextWord(text, at)
	g.read(text[at:start])
	for g.lines > 0 && start < end && isLineNumber(text[start:end], text[end:]) {
		at = end
		start, end = nextWord(text, at)
		g.read(text[at:start])
	}
	g.field = (g.lines > 0 || strings.Contains(text[at:start], ", ") && text[start-1] != ' ') && isField(text[start:])
	if g.lines == 1 && start < end {
		lead := text[at:start]
		lead = lead[strings.LastIndexAny(lead, "n\n")+1:]
		g.folded = (text[start]-'a' < 26 || strings.HasPrefix(lead, " ")) && !strings.Contains(lead, "- ") && !g.field
	}
	return g, start, end
}

func isLineNumber(word, rest string) bool {
	return word[0]-'0' < 10 && (strings.HasPrefix(rest, "\t") || strings.HasPrefix(rest, "→"))
}

// isField reports whether line starts with a key, its colon and a value.
func isField(line string) bool {
	i := 0
	for i < len(line) && (isLetter(line[i]) || line[i] == '_' || line[i] == '"' || line[i] == '\'') {
		i++
	}
	value, isKey := strings.CutPrefix(line[i:], ":")
	return isKey && (strings.HasPrefix(value, " ") || strings.HasPrefix(strings.TrimLeft(value, " \r\n"), "- "))
}

// gapBefore returns the gap that ends at position at, and where it starts.
func gapBefore(text string, at int) (g gap, start int) {
	for start = at; start > 0; start-- {
		last := start - 1
		for last > 0 && start-last < 4 && isTrailing(text[last]) {
			last--
		}
		if isLetter(text[last]) && !isEscape(text, last) {
			break
		}
	}
	g.read(text[start:at])
	return g, start
}

// ends reports whether g ends a sentence. What a colon introduces belongs to its sentence.
func (g gap) ends() bool {
	return g.stop || g.tag || g.field || !g.colon && g.lines > 0 && !g.folded
}

// parts reports whether g ends a whole stretch of text.
func (g gap) parts() bool { return g.tag || g.lines > 2 && !g.colon }
