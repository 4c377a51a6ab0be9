package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBraces     = 64 // words that one brace expression may become
	maxSeparators = 16 // bytes of $IFS that count
)

// A word is an argument after expansion.
type word struct {
	text    string
	unknown bool       // text has a stand-in, such as "$X", for what could not be resolved
	from    []*Command // whose output is in it
}

func (w *walker) concat(a, b word) word {
	if !w.spend(len(a.text) + len(b.text)) {
		return a
	}
	return word{a.text + b.text, a.unknown || b.unknown, w.union(a.from, b.from)}
}

func (w *walker) join(words []word) (all word) {
	texts := make([]string, len(words))
	for i, x := range words {
		texts[i], all.unknown, all.from = x.text, all.unknown || x.unknown, w.union(all.from, x.from)
		if !w.spend(len(x.text)) {
			return word{unknown: true}
		}
	}
	all.text = strings.Join(texts, " ")
	return all
}

// fields expands a command's arguments. Globs are left as they are.
func (w *walker) fields(words []*syntax.Word) []word {
	out := make([]word, 0, len(words))
	for _, x := range words {
		if !w.spend(stepCost) {
			break
		}
		out = w.appendFields(out, x)
	}
	return out
}

func (w *walker) appendFields(out []word, x *syntax.Word) []word {
	var field word
	started, braces := false, false
	for i, part := range x.Parts {
		value := w.part(part, i == 0)
		switch p := part.(type) {
		case *syntax.Lit:
			braces = braces || strings.Contains(p.Value, "{")
		case *syntax.DblQuoted:
			if len(x.Parts) == 1 && len(p.Parts) == 1 {
				if param, ok := p.Parts[0].(*syntax.ParamExp); ok {
					if all := w.elements(param); all != nil && w.spend(stepCost*len(all)) {
						return append(out, all...)
					}
				}
			}
		case *syntax.ParamExp, *syntax.CmdSubst:
			separators, rest := w.lookup("IFS").text, value.text
			separators = separators[:min(len(separators), maxSeparators)]
			for at := strings.IndexAny(rest, separators); at >= 0 && w.spend(stepCost); at = strings.IndexAny(rest, separators) {
				if value.text, rest = rest[:at], rest[at+1:]; started || at > 0 {
					out = append(out, w.concat(field, value))
				}
				field, started = word{}, false
			}
			if value.text = rest; rest == "" {
				continue
			}
		}
		field, started = w.concat(field, value), true
	}
	if !started {
		return out
	}
	if !braces {
		return append(out, field)
	}
	texts := expandBraces(field.text)
	if len(texts) > maxBraces {
		w.problem("a brace expression in it has too many alternatives")
	}
	for _, text := range texts {
		w.spend(stepCost + len(text))
		out = append(out, word{text, field.unknown, field.from})
	}
	return out
}

// joined expands a word that is not split, such as the value of an assignment.
func (w *walker) joined(x *syntax.Word) (all word) {
	if x != nil {
		for i, part := range x.Parts {
			all = w.concat(all, w.part(part, i == 0))
		}
	}
	return all
}

// quoted expands the inside of double quotes or of a here-document.
func (w *walker) quoted(parts []syntax.WordPart, escapable string) (all word) {
	var text strings.Builder
	for _, part := range parts {
		var value word
		if lit, ok := part.(*syntax.Lit); ok {
			value.text = unquote(lit.Value, escapable)
		} else {
			value = w.part(part, false)
		}
		if len(parts) == 1 || !w.spend(len(value.text)) {
			return value
		}
		text.WriteString(value.text)
		all.unknown, all.from = all.unknown || value.unknown, w.union(all.from, value.from)
	}
	all.text = text.String()
	return all
}

func (w *walker) part(part syntax.WordPart, first bool) word {
	switch p := part.(type) {
	case *syntax.Lit:
		text := unquote(p.Value, "")
		if first && w.home != "" && (p.Value == "~" || strings.HasPrefix(p.Value, "~/")) {
			text = w.home + text[1:]
		}
		return word{text: text}
	case *syntax.SglQuoted:
		if p.Dollar {
			return word{text: unescape(p.Value)}
		}
		return word{text: p.Value}
	case *syntax.DblQuoted:
		return w.quoted(p.Parts, "$`\"\\")
	case *syntax.ParamExp:
		defer w.leave()
		if !w.enter() {
			return word{unknown: true}
		}
		return w.parameter(p)
	case *syntax.CmdSubst:
		out := w.subshell(func() stream { return w.list(p.Stmts, stream{}) })
		switch {
		case out.known:
			return word{text: strings.TrimRight(out.text, "\n"), from: out.from}
		case len(out.names) == 1:
			return word{out.names[0].text, true, out.from}
		}
		return word{"$(…)", true, out.from}
	case *syntax.ProcSubst:
		if p.Op == syntax.CmdOut { // as in tee >(sh)
			return w.processSubstitution(p, w.stdin)
		}
		return w.processSubstitution(p, stream{})
	case *syntax.ExtGlob:
		return word{text: "*", unknown: true}
	default:
		return word{"$((…))", true, w.substitutions(part)}
	}
}

// pipeFile stands for the file name that <(...) becomes.
const pipeFile = "/dev/fd/63"

func (w *walker) processSubstitution(p *syntax.ProcSubst, in stream) word {
	out := w.subshell(func() stream { return w.list(p.Stmts, in) })
	w.store(pipeFile, out)
	return word{text: pipeFile, from: out.from}
}

// unquote drops each backslash before one of the escapable bytes, or before any if none is given.
func unquote(s, escapable string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (escapable == "" || strings.IndexByte(escapable, s[i+1]) >= 0) {
			i++
		}
		out = append(out, s[i])
	}
	return string(out)
}

// expandBraces turns a{b,c} into ab and ac. It gives up soon after maxBraces words.
func expandBraces(s string) []string {
	var done []string
	for todo := []string{s}; len(todo) > 0; {
		if len(done)+len(todo) > maxBraces {
			return append(done, todo...)
		}
		s, todo = todo[0], todo[1:]
		open, end := innermostBraces(s)
		if open < 0 {
			done = append(done, s)
			continue
		}
		for _, choice := range strings.SplitN(s[open+1:end], ",", maxBraces+1) {
			todo = append(todo, s[:open]+choice+s[end+1:])
		}
	}
	return done
}

func innermostBraces(s string) (open, end int) {
	open, comma := -1, false
	for i := range len(s) {
		switch s[i] {
		case '{':
			open, comma = i, false
		case ',':
			comma = true
		case '}':
			if open >= 0 && comma {
				return open, i
			}
			open = -1
		}
	}
	return -1, -1
}
