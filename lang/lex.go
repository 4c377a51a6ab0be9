package lang

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

const (
	openToken lexer.TokenType = iota + 1
	closeToken
	atomToken
)

const (
	quotes      = "\"`"
	curlyQuotes = "“”„‘’"
)

// A scan is a text cut into tokens. Only the offset of a token's position is set.
type scan struct {
	tokens   []lexer.Token
	comments []Span
	// oddQuotes is set by a quote that never closes or that sits inside a word:
	// the traces of a missing quote, which turns all later text inside out.
	oddQuotes bool
}

// lex cuts a file into tokens. A quoted text may span lines, so it is only when
// the plain reading fails that layout is used to guess which quote was left open.
func lex(file *File) scan {
	if plain := lexWith(file, false); !plain.oddQuotes {
		return plain
	}
	return lexWith(file, true)
}

func lexWith(file *File, guessOpenQuotes bool) scan {
	text := file.Text
	s := scan{tokens: make([]lexer.Token, 0, len(text)/6)}
	for at := 0; at < len(text); {
		rest := text[at:]
		first, size := utf8.DecodeRuneInString(rest)
		kind := atomToken
		switch {
		case isSpace(first):
			at += size
			continue
		case first == ';':
			end := at + lineLength(rest)
			s.comments = append(s.comments, Span{file, at, end})
			at = end
			continue
		case first == '(':
			kind = openToken
		case first == ')':
			kind = closeToken
		case first == '"' || first == '`':
			size = strings.IndexByte(rest[1:], rest[0]) + 2
			if size == 1 || guessOpenQuotes && ranOn(rest[:size], rest[size:]) {
				size, s.oddQuotes = lineLength(rest), true
			}
		case isCurly(first):
			size = curlyLength(rest, size)
		default:
			size = wordLength(rest)
			s.oddQuotes = s.oddQuotes || strings.ContainsAny(rest[:size], quotes)
		}
		s.tokens = append(s.tokens, lexer.Token{Type: kind, Value: rest[:size], Pos: lexer.Position{Offset: at}})
		at += size
	}
	return s
}

// ranOn reports whether a quoted text seems to end at what was meant to open another.
func ranOn(quoted, after string) bool {
	return strings.Contains(quoted, "\n(") || strings.Contains(quoted, "\n") && wordLength(after) > 0
}

// curlyLength measures a text that opens with a curly quote, so that it gets one diagnostic.
func curlyLength(text string, opener int) int {
	for i, r := range text[opener:] {
		if r == '\n' {
			break
		}
		if r == '"' || isCurly(r) {
			return opener + i + utf8.RuneLen(r)
		}
	}
	return wordLength(text)
}

func wordLength(text string) int {
	for i, r := range text {
		if r == '(' || r == ')' || r == ';' || isSpace(r) {
			return i
		}
	}
	return len(text)
}

func lineLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(line)
}

// isSpace includes the invisible characters that come with text pasted from a page.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func isCurly(r rune) bool { return r >= utf8.RuneSelf && strings.ContainsRune(curlyQuotes, r) }

func isOpenQuote(atom string) bool {
	return (atom[0] == '"' || atom[0] == '`') && (len(atom) == 1 || atom[len(atom)-1] != atom[0])
}
