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

// sentence returns the two plain words before a placeholder, or else the two after it, if it is a word of its own
// between them or part of a `quotation of code`.
func sentence(before, after string) string {
	if strings.Count(before, "`")%2 == 1 && strings.Contains(after, "`") {
		before, after = before[:strings.LastIndexByte(before, '`')], after[strings.IndexByte(after, '`')+1:]
	}
	before, after = strings.TrimRight(before, `"'“‘(*\`), strings.TrimLeft(after, `"'”’)*.,;:!?\`)
	if before != "" && !strings.HasSuffix(before, " ") || after != "" && !strings.HasPrefix(after, " ") {
		return ""
	}
	earlier, later := strings.Fields(before), strings.Fields(after)
	if n := len(earlier); n >= 2 && isPlain(earlier[n-2]) && isPlain(earlier[n-1]) {
		return earlier[n-2] + " " + earlier[n-1] + " …"
	}
	isValue := strings.HasSuffix(before, "= ") || slices.ContainsFunc(earlier, func(word string) bool { return len(word) > 1 && word[0] == '-' })
	if !isValue && len(later) >= 2 && isPlain(later[0]) && isPlain(strings.TrimRight(later[1], ".:")) {
		return "… " + later[0] + " " + later[1]
	}
	return ""
}

func isPlain(word string) bool {
	word = strings.TrimSuffix(word, ",")
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' && r != '’' })
}
