package secrets

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// A Placeholder is a "[masked NAME]" that stands in some text.
type Placeholder struct {
	Text string

	// Sentence is the words around it, if it stands among words as it would in writing about it.
	// It is "" if it stands as a value does.
	Sentence string
}

// So many bytes on each side are enough to tell a sentence by.
const surroundings = 120

// Placeholders yields whatever has the form of one, also with its brackets escaped as for sed.
func Placeholders(text string) iter.Seq[Placeholder] {
	return func(yield func(Placeholder) bool) {
		for from := 0; ; {
			i := strings.Index(text[from:], markerStart)
			if i < 0 {
				return
			}
			start := from + i
			from = start + len(markerStart)
			name, _, closed := strings.Cut(text[from:min(from+surroundings, len(text))], "]")
			if !closed {
				continue
			}
			end := from + len(name) + 1
			before := text[max(start-surroundings, 0):start]
			after, _, _ := strings.Cut(text[end:min(end+surroundings, len(text))], "\n")
			p := Placeholder{markerStart + strings.TrimRight(name, `\`) + "]", sentence(before[strings.LastIndexByte(before, '\n')+1:], after)}
			if !yield(p) {
				return
			}
		}
	}
}

// sentence returns the nearest plain words, if a placeholder is a word of its own among several, or is `quoted` as code
// is in prose. Nothing that follows = or an option is in a sentence, and a comment after it does not make one.
func sentence(before, after string) string {
	quoted := strings.HasSuffix(before, "`") && strings.HasPrefix(after, "`")
	if strings.Count(before, "`")%2 == 1 && strings.Contains(after, "`") {
		before, after = before[:strings.LastIndexByte(before, '`')], after[strings.IndexByte(after, '`')+1:]
	}
	opened, after := strings.TrimRight(before, `"'“‘(*\`), strings.TrimLeft(after, `"'”’)*.,;:!?\`)
	if strings.TrimRightFunc(opened, unicode.IsSpace) == opened && opened != "" || after != "" && after[0] != ' ' {
		return ""
	}
	earlier, later := strings.Fields(opened), strings.Fields(after)
	if len(earlier) > 0 && takesValue(earlier[len(earlier)-1]) {
		return ""
	}
	if comment := slices.IndexFunc(later, func(word string) bool { return word[0] == '#' || word == "//" }); comment >= 0 {
		later = later[:comment]
	}
	earlier, later = slices.DeleteFunc(earlier, isNoWord), slices.DeleteFunc(later, isNoWord)
	if len(earlier)+len(later) < 2 && !quoted {
		return ""
	}
	return strings.Join(slices.Concat(earlier[max(len(earlier)-2, 0):], []string{"…"}, later[:min(len(later), 2)]), " ")
}

// takesValue reports whether a word ends an assignment, or is an option or a keyword such as PASSWORD.
func takesValue(word string) bool {
	return strings.HasSuffix(word, "=") || len(word) > 1 && (word[0] == '-' || word == strings.ToUpper(word) && word != strings.ToLower(word))
}

func isNoWord(word string) bool {
	word = strings.TrimRight(word, ",.")
	return word == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' && r != '’' })
}
