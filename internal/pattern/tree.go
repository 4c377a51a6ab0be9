package pattern

import (
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// sequence flattens re into the parts that match one after another, a literal giving one part a character.
func sequence(re *syntax.Regexp) []*syntax.Regexp {
	var parts []*syntax.Regexp
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			parts = append(parts, sequence(sub)...)
		}
	case syntax.OpLiteral:
		for i := range re.Rune {
			parts = append(parts, &syntax.Regexp{Op: syntax.OpLiteral, Flags: re.Flags, Rune: re.Rune[i : i+1]})
		}
	default:
		parts = append(parts, re)
	}
	return parts
}

func isCharacter(part *syntax.Regexp) bool {
	return part.Op == syntax.OpLiteral || part.Op == syntax.OpCharClass
}

func isAssertion(re *syntax.Regexp) bool {
	return syntax.OpBeginLine <= re.Op && re.Op <= syntax.OpNoWordBoundary
}

// ranges returns the runes that re itself consumes, as inclusive pairs.
func ranges(re *syntax.Regexp) []rune {
	var pairs []rune
	switch re.Op {
	case syntax.OpCharClass:
		return re.Rune
	case syntax.OpAnyChar:
		return []rune{0, unicode.MaxRune}
	case syntax.OpAnyCharNotNL:
		return []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			pairs = append(pairs, r, r)
			if re.Flags&syntax.FoldCase != 0 {
				for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
					pairs = append(pairs, other, other)
				}
			}
		}
	}
	return pairs
}

const maxCharacters = 12

// characters lists what one part of a sequence can be, or returns nil if it is not one of a few characters.
func characters(part *syntax.Regexp) []string {
	var all []string
	pairs := ranges(part)
	for i := 0; i < len(pairs); i += 2 {
		for r := pairs[i]; r <= pairs[i+1]; r++ {
			// The replacement character also matches any byte that is not UTF-8, so it is no literal.
			if len(all) == maxCharacters || r == utf8.RuneError || !utf8.ValidRune(r) {
				return nil
			}
			all = append(all, string(r))
		}
	}
	return all
}

// An alphabet is the bytes that can be part of a match.
type alphabet [256]bool

func (a *alphabet) add(re *syntax.Regexp) {
	pairs := ranges(re)
	for i := 0; i < len(pairs); i += 2 {
		low, high := min(pairs[i], utf8.RuneSelf), pairs[i+1]
		if high >= utf8.RuneSelf {
			high = 0xff
		}
		for b := low; b <= high; b++ {
			a[b] = true
		}
	}
	for _, sub := range re.Sub {
		a.add(sub)
	}
}

// around returns the longest stretch of the alphabet in text that includes position at.
func (a *alphabet) around(text string, at int) (start, end int) {
	for start = at; start > 0 && a[text[start-1]]; start-- {
	}
	for end = at; end < len(text) && a[text[end]]; end++ {
	}
	return start, end
}
