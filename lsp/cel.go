package lsp

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/lang"
)

// CEL is only cut into tokens here, for text that is too unfinished for its parser.

// celPattern matches a string (perhaps unclosed), a comment, a number, a word, or punctuation that nests.
var celPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[rRbB]?(?s:'''.*?'''|""".*?""")|[rR](?:'[^'\n]*'?|"[^"\n]*"?)|b?(?:'(?:\\.|[^'\\\n])*'?|"(?:\\.|[^"\\\n])*"?)` +
		`|//.*|\d\w*(?:\.\d+)?|\w+|[.[]\?|[][(){}?:]`)
})

// celBinders matches the variables of a macro such as exists(c, ...).
var celBinders = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.(?:(?:all|exists\w*|transform\w+)\(\s*(\w+)\s*,(?:\s*(\w+)\s*,)?|(?:map|filter|bind|sortBy|opt\w*Map)\(\s*(\w+)\s*,)`)
})

var celKeywords = []string{"true", "false", "null", "in"}

func celTokens(n *lang.Node) (tokens []lang.Span) {
	for _, match := range celPattern().FindAllStringIndex(n.Text, -1) {
		tokens = append(tokens, lang.Span{File: n.File, Start: n.Start + 1 + match[0], End: n.Start + 1 + match[1]})
	}
	return tokens
}

func celLocals(text string) (names []string) {
	for _, match := range celBinders().FindAllStringSubmatch(text, -1) {
		names = append(names, match[1:]...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// celClosers returns what closes the strings, brackets and conditionals that are open at the end of text.
func celClosers(text string) (closers string) {
	const lastBranch = ":0"
	for _, token := range celPattern().FindAllString(text, -1) {
		switch token {
		case "(", "[", "[?", "{":
			closers = string(")]}"[strings.IndexByte("([{", token[0])]) + closers
		case ")", "]", "}":
			closers = strings.TrimPrefix(closers, token)
		case "?":
			closers = lastBranch + closers
		case ":":
			closers = strings.TrimPrefix(closers, lastBranch)
		default:
			if quoted := strings.TrimLeft(token, "rRbB"); isCELString(token) && (len(quoted) == 1 || quoted[0] != quoted[len(quoted)-1]) {
				closers = quoted[:1] + closers
			}
		}
	}
	return closers
}

func isCELString(token string) bool {
	return strings.ContainsAny(token, `'"`) && !strings.HasPrefix(token, "//")
}

func isCELWordCharacter(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

// qualifier returns the "a.b." that stands before offset, or "".
func qualifier(text string, offset int) string {
	if !strings.HasSuffix(text[:offset], ".") {
		return ""
	}
	return text[len(strings.TrimRightFunc(text[:offset], func(r rune) bool { return r == '.' || isCELWordCharacter(r) })):offset]
}
