package pattern

import (
	"regexp/syntax"
	"strings"
)

// A plainForm is a literal, perhaps tied to either end of the text.
type plainForm struct {
	text           string
	atStart, atEnd bool
}

func (f plainForm) matches(s string) bool {
	switch {
	case f.atStart && f.atEnd:
		return s == f.text
	case f.atStart:
		return strings.HasPrefix(s, f.text)
	case f.atEnd:
		return strings.HasSuffix(s, f.text)
	}
	return strings.Contains(s, f.text)
}

const maxPlainForms = 64

// While an expression is spelled out, bytes that UTF-8 never uses stand for its anchors.
const startMark, endMark = "\xfe", "\xff"

// plainForms returns the few literals that an expression amounts to, if it does.
func plainForms(re *syntax.Regexp) (forms []plainForm, ok bool) {
	spellings, floating := spell(re), 0
	for _, text := range spellings {
		var f plainForm
		text, f.atStart = strings.CutPrefix(text, startMark)
		f.text, f.atEnd = strings.CutSuffix(text, endMark)
		if strings.Contains(f.text, startMark) || strings.Contains(f.text, endMark) {
			return nil, false
		}
		if !f.atStart && !f.atEnd {
			floating++
		}
		forms = append(forms, f)
	}
	return forms, spellings != nil && floating <= fewLiterals
}

// spell lists every string that re matches, or returns nil if there are too many.
func spell(re *syntax.Regexp) []string {
	var all []string
	switch re.Op {
	case syntax.OpEmptyMatch:
		return []string{""}
	case syntax.OpBeginText:
		return []string{startMark}
	case syntax.OpEndText:
		return []string{endMark}
	case syntax.OpQuest:
		return spell(&syntax.Regexp{Op: syntax.OpAlternate, Sub: []*syntax.Regexp{re.Sub[0], {Op: syntax.OpEmptyMatch}}})
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			some := spell(sub)
			all = append(all, some...)
			if some == nil || len(all) > maxPlainForms {
				return nil
			}
		}
	case syntax.OpLiteral, syntax.OpConcat, syntax.OpCapture, syntax.OpCharClass:
		all = []string{""}
		for _, part := range sequence(re) {
			endings := characters(part)
			if !isCharacter(part) {
				endings = spell(part)
			}
			if endings == nil || len(all)*len(endings) > maxPlainForms {
				return nil
			}
			var longer []string
			for _, start := range all {
				for _, ending := range endings {
					longer = append(longer, start+ending)
				}
			}
			all = longer
		}
	}
	return all
}
