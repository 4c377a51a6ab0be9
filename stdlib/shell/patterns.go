package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Patterns is a table of command patterns, such as
//
//	git push --force|-f !--dry-run
//	aws ... delete-*
//	npm pub[lish]
//	wc [-clw --lines|--words]
//
// A pattern starts with the program. Words after it must be the command's first operands, in that
// order; "..." skips any number, and "." says that there are no more. Options may stand anywhere,
// combined or not, and "-X=delete" asks for a value too. "!" forbids an option or an operand.
// Everywhere "|" separates choices and "*" stands for any text. Only single-letter options have case.
// The end of a word may be in brackets, and can then be cut short. Options in brackets come last,
// and say that the command has no others.
type Patterns struct {
	byProgram index[*pattern]
	wildcards []wildcard
}

type wildcard struct {
	program choice
	*pattern
}

type pattern struct {
	words     []choices // nil stands for "..."
	closed    bool      // no operand may follow the words
	required  []condition
	forbidden []condition
	allowed   *allowance // nil allows any option
}

// An allowance is the only options that a command may have.
type allowance struct {
	letters string // those that may also be run together
	names   map[string]bool
	wild    choices
}

// A condition names options or operands, and perhaps the values that the option may have.
type condition struct{ names, values choices }

// A choice is one spelling of a word or an option, in lower case.
type choice struct {
	text string
	wild bool // text has a "*"
}

type choices []choice

// NewPatterns compiles a table.
func NewPatterns(lines []string) (*Patterns, error) {
	table := &Patterns{}
	for _, line := range lines {
		if err := table.add(strings.Fields(line)); err != nil {
			return nil, fmt.Errorf("command pattern %q: %w", line, err)
		}
	}
	return table, nil
}

func (t *Patterns) add(tokens []string) error {
	programs, p, err := parsePattern(tokens)
	for _, name := range programs {
		if strings.Contains(name, "*") {
			t.wildcards = append(t.wildcards, wildcard{choice{text: name, wild: true}, &p})
		} else {
			t.byProgram.add(name, &p)
		}
	}
	return err
}

// Match reports whether any pattern matches c, by its own name or its usual one.
func (t *Patterns) Match(c *Command) bool {
	matches := func(p *pattern) bool { return p.match(c) }
	if slices.ContainsFunc(t.byProgram.get(c.Name), matches) || c.program() != c.Name && slices.ContainsFunc(t.byProgram.get(c.usual), matches) {
		return true
	}
	for _, p := range t.wildcards {
		if p.program.match(c.Name) && p.match(c) {
			return true
		}
	}
	return false
}

func parsePattern(tokens []string) (programs []string, p pattern, err error) {
	if len(tokens) == 0 || strings.ContainsAny(tokens[0][:1], "-!") {
		return nil, p, errors.New("it must start with a program")
	}
	if at := slices.IndexFunc(tokens, func(t string) bool { return strings.HasPrefix(t, "[-") || t == "[]" }); at > 0 {
		if p.allowed, err = parseAllowance(strings.Join(tokens[at:], " ")); err != nil {
			return nil, p, err
		}
		tokens = tokens[:at]
	}
	for _, token := range tokens[1:] {
		spellings, negated := strings.CutPrefix(token, "!")
		if slices.Contains(strings.Split(spellings, "|"), "") {
			return nil, p, fmt.Errorf("%q has an empty choice", token)
		}
		test := condition{names: parseChoices(spellings)}
		if names, values, ok := strings.Cut(spellings, "="); ok && isOption(names) {
			test = condition{parseChoices(names), parseChoices(values)}
		}
		switch {
		case negated:
			p.forbidden = append(p.forbidden, test)
		case isOption(spellings):
			p.required = append(p.required, test)
		case token == "...":
			p.words = append(p.words, nil)
		case token == ".":
			p.closed = true
		default:
			p.words = append(p.words, test.names)
		}
	}
	return strings.Split(strings.ToLower(tokens[0]), "|"), p, nil
}

func parseChoices(spellings string) (cs choices) {
	for text := range strings.SplitSeq(spellings, "|") {
		if len(text) != 2 || text[0] != '-' {
			text = strings.ToLower(text)
		}
		if stem, end, ok := strings.Cut(text, "["); ok && stem != "" && strings.HasSuffix(end, "]") {
			for n := range len(end) {
				cs = append(cs, choice{text: stem + end[:n]})
			}
		}
		cs = append(cs, choice{text, strings.Contains(text, "*")})
	}
	return cs
}

// parseAllowance reads "[-abc --all -name|-type]". One dash starts a run of letters, unless the word has a "|".
func parseAllowance(text string) (*allowance, error) {
	text, closed := strings.CutSuffix(text[1:], "]")
	if !closed {
		return nil, errors.New("the options in brackets must come last")
	}
	a := &allowance{letters: "0123456789", names: map[string]bool{"--": true}}
	for token := range strings.FieldsSeq(text) {
		if !isOption(token) {
			return nil, fmt.Errorf("%q is in brackets, and is not an option", token)
		}
		if token[1] != '-' && !strings.Contains(token, "|") {
			a.letters += token[1:]
			continue
		}
		for _, name := range parseChoices(token) {
			if a.names[name.text] = true; name.wild {
				a.wild = append(a.wild, name)
			}
		}
	}
	return a, nil
}

func (a *allowance) allows(o option) bool {
	switch {
	case len(o.name) == 2 && strings.IndexByte(a.letters, o.name[1]) >= 0:
		return true
	case o.run == o.name && (isLetter(o.run[1]) || o.run[1]-'0' < 10): // its letters are tested one by one
		return true
	case o.run != "":
		o.name = o.run
	}
	if len(o.name) > 2 {
		o.name = strings.ToLower(o.name)
	}
	return a.names[o.name] || a.wild.match(o.name)
}

func (p *pattern) match(c *Command) bool {
	if !p.matchWords(c, 0, 0) {
		return false
	}
	for _, test := range p.required {
		if !test.matchOption(c) {
			return false
		}
	}
	for _, test := range p.forbidden {
		if test.matchOption(c) || slices.ContainsFunc(c.Operands, func(s string) bool { return !isOption(s) && test.names.match(s) }) {
			return false
		}
	}
	return p.allowed == nil || !slices.ContainsFunc(c.options, func(o option) bool { return !p.allowed.allows(o) })
}

// mayMatch is a quick test, for a command whose arguments are not yet sorted out.
func (p *pattern) mayMatch(args []string) bool {
	return len(p.words) == 0 || p.words[0] == nil || slices.ContainsFunc(args, p.words[0].match)
}

// matchWords matches words[w:] with Operands[o:]. An operand that may be the value of an
// option, like the "prod" of "--profile prod", may be skipped, except by a pattern that vouches for
// every option: "git --no-pager checkout log" is no "git log".
func (p *pattern) matchWords(c *Command, w, o int) bool {
	if w == len(p.words) {
		return !p.closed || o == len(c.Operands)
	}
	skipping := p.words[w] == nil
	if skipping {
		if w++; w == len(p.words) {
			return true
		}
	}
	for ; o < len(c.Operands); o++ {
		if p.words[w].match(c.Operands[o]) {
			if p.matchWords(c, w+1, o+1) {
				return true
			}
			if w+1 < len(p.words) && p.words[w+1] == nil {
				return false // a later start could only see less, and trying each would be quadratic
			}
		}
		if !skipping && (p.allowed != nil || o >= 64 || c.loose&(1<<o) == 0) {
			break
		}
	}
	return false
}

func (cs choices) match(s string) bool {
	for i := range cs {
		if cs[i].match(s) {
			return true
		}
	}
	return false
}

func (test condition) matchOption(c *Command) bool {
	for _, o := range c.options {
		for i := range test.names {
			want := &test.names[i]
			if (want.text == o.name || (want.wild || len(o.name) > 2) && want.text[0] == '-' && want.match(o.name)) &&
				(test.values == nil || test.values.match(o.value)) {
				return true
			}
		}
	}
	return false
}

func (c *choice) match(s string) bool {
	if c.wild {
		return matchStars(c.text, s)
	}
	return len(s) == len(c.text) && strings.EqualFold(s, c.text)
}

// matchStars matches s, in any case, with a lower-case pattern in which "*" is any text.
func matchStars(pattern, s string) bool {
	if end := len(pattern) - 1; end >= 0 && s != "" && pattern[end] != '*' && !sameByte(pattern[end], s[len(s)-1]) {
		return false // as most names do against "*.pem", without a search
	}
	p, i, star, resume := 0, 0, -1, 0
	for i < len(s) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			if p++; p == len(pattern) {
				return true
			}
			star, resume = p, i
		case p < len(pattern) && sameByte(pattern[p], s[i]):
			p, i = p+1, i+1
		case star < 0:
			return false
		default:
			resume++
			p, i = star, resume
		}
	}
	return strings.TrimLeft(pattern[p:], "*") == ""
}

func sameByte(lower, b byte) bool { return lower == b || isLetter(b) && lower == b|0x20 }
