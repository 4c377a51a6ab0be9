package consent

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is one word of a text, with the punctuation that leads to it.
type word struct {
	text       string // in lower case
	start, end int    // byte offsets; end is exclusive
	after      gap
	code       bool // a path, an option, a number or the like, which belongs to no language
	bound      bool // part of a hyphenated name, in which "no" and "if" mean nothing
	fenced     bool // in a block of code
	asks       bool // a question mark follows
}

// A gap is the strongest punctuation between two words.
type gap uint8

const (
	space gap = iota
	pause     // a comma, a dash or a bracket
	colon
	line
	stop
	paragraph
)

const fence = "```"

var (
	tag          = regexp.MustCompile(`^</?[a-z][a-z_-]*>`) // in which a host wraps part of a prompt
	slashCommand = regexp.MustCompile(`^/[a-z-]+$`)
)

// split returns the words of text. Lines that quote somebody else, after ">", have none.
func split(text string) []word {
	var (
		words  []word
		after  gap
		fenced bool
	)
	for at := 0; at < len(text); {
		rest := text[at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case strings.HasPrefix(rest, fence):
			fenced, size = !fenced, len(fence)
			if name := wordLength(rest[size:]); fenced && strings.HasPrefix(rest[size+name:], "\n") {
				size += name
			}
		case r == '>' && opensLine(text[:at]):
			quoted, _, _ := strings.Cut(rest, "\n")
			size = len(quoted)
		case r == '<' && tag.MatchString(rest):
			after, size = paragraph, strings.IndexByte(rest, '>')+1
		case wordLength(rest) > 0:
			size = wordLength(rest)
			if opens := len(words) == 0 || after >= colon; opens && after != line && slashCommand.MatchString(rest[:size]) {
				size = 1 // its name is a verb like any other
			} else if !isItemNumber(rest[:size], rest[size:], opens) {
				words = appendWord(words, text, word{start: at, end: at + size, after: after, fenced: fenced})
				after = space
			} else {
				size++
			}
		case r == '\n' && after == colon: // what a colon introduces may start on any later line
		case r == '\n' && strings.HasPrefix(strings.TrimLeft(rest[1:], " \t\r"), "\n"):
			after = paragraph
		default:
			if len(words) > 0 && strings.ContainsRune("?？؟", r) && !strings.HasPrefix(rest[size:], `"`) {
				words[len(words)-1].asks = true
			}
			after = max(after, gapOf(r))
		}
		at += size
	}
	return words
}

// opensLine reports whether only indentation has come since the last line break.
func opensLine(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

func gapOf(r rune) gap {
	switch {
	case r == '\n':
		return line
	case strings.ContainsRune(".!?;…。！？；؟।", r):
		return stop
	case r == ':' || r == '：':
		return colon
	case strings.ContainsRune(",()-–—&，、（）،", r):
		return pause
	}
	return space
}

func isItemNumber(word, rest string, opens bool) bool {
	return opens && strings.Trim(word, "0123456789") == "" && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") "))
}

func isAlphanumeric(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

// standsAlone reports whether r is of a script that puts no space between words. Each such letter counts as one.
func standsAlone(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// wordLength returns the length of the word that text starts with, less the punctuation at its end.
func wordLength(text string) (length int) {
	const opening, inner, longestRun = "-./~$@_", "-./~$@_:=+*'’\\", 8
	for at, r := range text {
		switch {
		case standsAlone(r) && at == 0:
			return utf8.RuneLen(r)
		case isAlphanumeric(r) && !standsAlone(r), r == '/' && length > 0:
			length = at + utf8.RuneLen(r)
		case at == 0 && !strings.ContainsRune(opening, r), !strings.ContainsRune(inner, r),
			at-length > longestRun, strings.HasPrefix(text[at:], "..") && !strings.HasPrefix(text[at:], "../") && length > 0:
			return length
		}
	}
	return length
}

// appendWord adds w, or the parts of it if it is plain words with hyphens between them.
func appendWord(words []word, text string, w word) []word {
	whole := text[w.start:w.end]
	if w.code = whole[0] == '-' || strings.ContainsAny(whole, "./~$@_:=+*\\0123456789"); w.code {
		w.text = strings.ToLower(whole)
		return append(words, w)
	}
	w.bound = strings.Contains(whole, "-")
	for part := range strings.SplitSeq(whole, "-") {
		if w.end = w.start + len(part); part != "" {
			w.text = strings.ReplaceAll(strings.ToLower(part), "’", "'")
			words = append(words, w)
		}
		w.start, w.after = w.end+1, space
	}
	return words
}

// spell returns words as one text in lower case.
func spell(words []word) string {
	var text strings.Builder
	for i, w := range words {
		if i > 0 && w.bound && words[i-1].end+1 == w.start && words[i-1].bound {
			text.WriteByte('-')
		} else if i > 0 && words[i-1].end != w.start {
			text.WriteByte(' ')
		}
		text.WriteString(w.text)
	}
	return text.String()
}
