package shell

import (
	"slices"
	"strings"
)

// An argument is a word with its role.
type argument struct {
	word
	role role
	slot string
	rest []word // for a final role: the words of the command, or those after the script
}

var undocumented = synopsis{slots: []slot{{role: roleAny, repeats: true}}}

// explain sets c's options and operands by the first synopsis that fits, and appends its arguments to out.
func (e *entry) explain(c *Command, args []word, out []argument) []argument {
	if e == nil {
		return undocumented.scan(c, args, out)
	}
	for _, s := range e.synopses {
		if s.mayMatch(c.Args) {
			if arguments := s.scan(c, args, out); s.match(c) {
				return arguments
			}
		}
	}
	return out
}

// choose returns the first synopsis that fits a command whose options and operands are set.
func (e *entry) choose(c *Command) *synopsis {
	if e == nil {
		return nil
	}
	return e.synopses[slices.IndexFunc(e.synopses, func(s *synopsis) bool { return s.match(c) })]
}

func isOption(s string) bool { return len(s) > 1 && s[0] == '-' }

// scan reads arguments as getopt does.
func (s *synopsis) scan(c *Command, args []word, out []argument) []argument {
	c.options, c.Operands, c.loose = c.options[:0], c.Operands[:0], 0
	var buffer [8]word
	operands, subcommands := buffer[:0], len(s.words)
	final := slices.IndexFunc(s.slots, func(p slot) bool { return p.role.final() })
	ended, afterOption := false, false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if !ended && arg.text == "--" {
			ended, afterOption = true, false
			c.options = append(c.options, option{name: "--"})
			continue
		}
		if name, _, named := strings.Cut(arg.text, "="); !ended && (isOption(arg.text) || named && s.options[name].name != "") {
			place, value, used := s.option(c, args[i:])
			i, afterOption = i+used, place.name == "" && !named
			if place.role.final() && place.role < roleScript {
				return append(s.assign(operands, out), argument{role: place.role, rest: slices.Concat([]word{value}, args[i+1:])})
			}
			if place.role != roleText || place.name != "" {
				out = append(out, argument{word: value, role: place.role, slot: place.name})
			}
			continue
		}
		isShellOption := final == 0 && strings.HasPrefix(arg.text, "+")
		if subcommands == 0 && len(operands) == final && !isShellOption {
			return finish(c, s.slots[final].role, args[i:], s.assign(operands, out))
		}
		if afterOption && len(c.Operands) < 64 {
			c.loose |= 1 << len(c.Operands)
		}
		if c.Operands == nil {
			c.Operands = make([]string, 0, len(args)-i)
		}
		c.Operands = append(c.Operands, arg.text)
		switch {
		case subcommands > 0:
			if !afterOption || s.words[len(s.words)-subcommands].match(arg.text) {
				subcommands--
			}
		case arg.text != "" && !isShellOption:
			operands = append(operands, arg)
		}
		afterOption = false
	}
	if out = s.assign(operands, out); final >= 0 {
		return finish(c, s.slots[final].role, nil, out)
	}
	return out
}

// finish adds the argument that ends a program's own: the command or script that it runs.
func finish(c *Command, as role, rest []word, out []argument) []argument {
	if as < roleScript {
		return append(out, argument{role: as, rest: rest})
	}
	if !slices.ContainsFunc(out, func(a argument) bool {
		return a.role == roleCode || a.role == roleScript || a.role == roleEncoded || a.role == as
	}) {
		a := argument{role: as}
		if len(rest) > 0 && as != roleStdin {
			a.word, a.rest, rest = rest[0], rest[1:], rest[1:]
			c.Operands = append(c.Operands, a.text)
		}
		if out = append(out, a); as == roleScript {
			return out
		}
	}
	for _, arg := range rest {
		if isOption(arg.text) {
			undocumented.option(c, []word{arg})
		} else {
			c.Operands, out = append(c.Operands, arg.text), append(out, argument{word: arg, role: roleAny})
		}
	}
	return out
}

// option notes the options in args[0]. It returns the one value among them, if any, and how many
// further words that took.
func (s *synopsis) option(c *Command, args []word) (place slot, value word, used int) {
	if c.options == nil {
		c.options = make([]option, 0, 4)
	}
	var next word
	if len(args) > 1 {
		next, used = args[1], 1
	}
	value = args[0]
	name, attached, hasValue := strings.Cut(value.text, "=")
	place, known := s.options[name]
	if !known && len(name) > 2 && name[1] != '-' {
		place, known = s.options[strings.ToLower(name)] // PowerShell ignores case
	}
	if !known && len(name) > 2 && name[1] != '-' {
		for i := 1; i < len(name) && i < 16 && (isLetter(name[i]) || name[i]-'0' < 10); i++ {
			letter := shortOption(name[i])
			if place, known = s.options[letter]; known {
				name, attached, hasValue = letter, value.text[i+1:], i+1 < len(value.text)
				break
			}
			c.options = append(c.options, option{letter, value.text[i+1:]})
		}
	}
	if hasValue {
		if value.text, used = attached, 0; !known {
			place.role = roleAny
		}
	} else if value = next; !known || place.role == roleNone {
		used = 0
	}
	c.options = append(c.options, option{name, value.text})
	return place, value, used
}

// shortOption returns "-b" without allocating.
func shortOption(b byte) string {
	const all = "-a-b-c-d-e-f-g-h-i-j-k-l-m-n-o-p-q-r-s-t-u-v-w-x-y-z-A-B-C-D-E-F-G-H-I-J-K-L-M-N-O-P-Q-R-S-T-U-V-W-X-Y-Z-0-1-2-3-4-5-6-7-8-9"
	at := strings.IndexByte(all, b)
	return all[at-1 : at+1]
}

// assign gives operands their roles. A slot that repeats takes at least one, and leaves the rest
// of the slots one each.
func (s *synopsis) assign(operands []word, out []argument) []argument {
	var buffer [4]slot
	slots := buffer[:0]
	for _, p := range s.slots {
		if !p.role.final() && (p.repeats || !slices.ContainsFunc(out, func(a argument) bool { return a.slot == p.name })) {
			slots = append(slots, p)
		}
	}
	for i, p := range slots {
		n := 1
		if p.repeats {
			n = max(1, len(operands)-(len(slots)-i-1))
		}
		for ; n > 0 && len(operands) > 0; n, operands = n-1, operands[1:] {
			out = append(out, argument{word: operands[0], role: p.role})
		}
	}
	return out
}
