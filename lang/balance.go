package lang

import "github.com/alecthomas/participle/v2/lexer"

// balance mends and reports unmatched parentheses, so that the grammar accepts
// every file. An unclosed form ends before the next "(" in the first column,
// with an empty token for each ")" that it lacks. The result stops short of a
// form that is nested too deeply.
func (p *parser) balance(tokens []lexer.Token) []lexer.Token {
	closed := closedOpeners(tokens)
	out := make([]lexer.Token, 0, len(tokens))
	var open []int // indices into tokens
	formStart, openQuote := 0, false

	closeAll := func() {
		// An open quote hides the parentheses on its line, and has its own diagnostic.
		if !openQuote {
			p.errorf(p.span(tokens[open[0]]), "unclosed-paren", `this "(" is never closed`)
		}
		end := lexer.Position{Offset: p.span(out[len(out)-1]).End}
		for range open {
			out = append(out, lexer.Token{Type: closeToken, Pos: end})
		}
		open = open[:0]
	}

	for i, token := range tokens {
		switch token.Type {
		case openToken:
			if len(open) > 0 && !closed[open[len(open)-1]] && p.file.Text[token.Pos.Offset-1] == '\n' {
				closeAll()
			}
			if len(open) == 0 {
				formStart, openQuote = len(out), false
			}
			if len(open) == maxDepth {
				p.errorf(p.span(token), "too-deep", "lists are nested more than %d deep", maxDepth)
				return out[:formStart]
			}
			open = append(open, i)
		case closeToken:
			if len(open) == 0 {
				p.errorf(p.span(token), "stray-paren", `this ")" closes nothing`)
				continue
			}
			open = open[:len(open)-1]
		default:
			openQuote = openQuote || isOpenQuote(token.Value)
		}
		out = append(out, token)
	}
	if len(open) > 0 {
		closeAll()
	}
	return out
}

func closedOpeners(tokens []lexer.Token) []bool {
	closed := make([]bool, len(tokens))
	var open []int
	for i, token := range tokens {
		if token.Type == openToken {
			open = append(open, i)
		} else if token.Type == closeToken && len(open) > 0 {
			closed[open[len(open)-1]] = true
			open = open[:len(open)-1]
		}
	}
	return closed
}
