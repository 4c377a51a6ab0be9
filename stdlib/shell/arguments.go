package shell

import (
	"slices"
	"strings"
)

// An argument is a word with its role.
type argument struct {
	word
	role role
	slot string // set if it is an option's value
	rest []word // for a final role: the words of the command, or those after the script
}

var undocumented = synopsis{slots: []slot{{role: roleAny, repeats: true}}}

// explain sets c's options and operands by the first synopsis that fits, and appends its arguments to out.
func (e *entry) explain(c *Command, args []word, out []argument) []argument {
	if e == nil {
		return undocumented.scan(c, args, out)
	}
	if e.bundles {
		args = e.unbundle(args)
	}
	for _, s := range e.synopses {
		if !s.mayMatch(c.Args) {
			continue
		}
		// A wrapper's options end where its command begins: "sudo find -delete" is not sudo -e.
		if e.wrapping != nil && len(s.required) > 0 && len(s.words) == 0 && s.final() < 0 {
			if e.wrapping.scan(c, args, out); !s.fits(c) {
				continue
			}
		}
		if arguments := s.scan(c, args, out); s.fits(c) {
			return arguments
		}
	}
	return out
}

// fits matches c without the options that it passes on to a script.
func (s *synopsis) fits(c *Command) bool {
	all := c.options
	c.options = all[:len(all)-c.passed]
	fits := s.match(c)
	c.options = all
	return fits
}

// choose returns the first synopsis that fits a command whose options and operands are set.
func (e *entry) choose(c *Command) *synopsis {
	if e == nil {
		return nil
	}
	return e.synopses[slices.IndexFunc(e.synopses, func(s *synopsis) bool { return s.match(c) })]
}

// scan reads arguments as getopt does.
func (s *synopsis) scan(c *Command, args []word, out []argument) []argument {
	c.options, c.Operands, c.loose, c.passed = c.options[:0], c.Operands[:0], 0, 0
	var buffer [8]word
	operands, subcommands, final := buffer[:0], s.words, s.final()
	ended, afterOption, emptyValueAt := false, false, -1
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if !ended && arg.text == "--" {
			if place := s.options["--"]; place.role.final() {
				return append(s.assign(operands, out), argument{role: place.role, rest: args[i+1:]})
			}
			ended, afterOption = true, false
			c.options = append(c.options, option{name: "--"})
			continue
		}
		if name, _, named := strings.Cut(arg.text, "="); !ended && (isOption(arg.text) || named && s.options[name].name != "") {
			place, value, used := s.option(c, args[i:])
			i, afterOption = i+used, place.name == "" && !named
			if place.attached {
				emptyValueAt = i + 1 // as in BSD's sed -i ''
			}
			if place.role.final() && place.role < roleScript {
				return append(s.assign(operands, out), argument{role: place.role, rest: slices.Concat([]word{value}, args[i+1:])})
			}
			for ; place.next != nil && i+1 < len(args); i++ {
				out = append(out, argument{word: value, role: place.role, slot: place.name})
				place, value = *place.next, args[i+1]
			}
			if place.role != roleNone && (place.role != roleText || place.name != "") {
				out = append(out, argument{word: value, role: place.role, slot: place.name})
			}
			continue
		}
		isShellOption := final == 0 && strings.HasPrefix(arg.text, "+")
		if len(subcommands) == 0 && len(operands) == final && !isShellOption {
			return finish(c, s.slots[final].role, args[i:], s.assign(operands, out))
		}
		if (afterOption || strings.HasPrefix(arg.text, "+")) && len(c.Operands) < 64 { // as in cargo +nightly
			c.loose |= 1 << len(c.Operands)
		}
		if c.Operands == nil {
			c.Operands = make([]string, 0, len(args)-i)
		}
		c.Operands = append(c.Operands, arg.text)
		switch {
		case len(subcommands) > 0:
			subcommands = advance(subcommands, arg.text, afterOption)
		case isShellOption:
			if s.options["-"+arg.text[max(1, len(arg.text)-1):]].name != "" { // as in bash +o history
				i++
			}
		case (arg.text != "" || i != emptyValueAt) && !s.isSwitch(arg.text):
			operands = append(operands, arg)
		}
		afterOption = false
	}
	if out = s.assign(operands, out); final >= 0 {
		return finish(c, s.slots[final].role, nil, out)
	}
	return out
}

// advance returns the words of a pattern that are still to come after an operand.
func advance(words []choices, operand string, loose bool) []choices {
	switch {
	case words[0] != nil && (!loose || words[0].match(operand)):
		return words[1:]
	case words[0] == nil && len(words) > 1 && words[1].match(operand):
		return words[2:]
	}
	return words
}

// isSwitch reports whether an operand is one of the program's switches in the style of Windows, such as /s.
func (s *synopsis) isSwitch(operand string) bool {
	return strings.HasPrefix(operand, "/") && len(operand) < 5 && s.options["/"+strings.ToLower(strings.TrimLeft(operand, "/"))].role == roleNone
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
	own := len(c.options)
	for _, arg := range rest {
		if isOption(arg.text) {
			undocumented.option(c, []word{arg})
		} else {
			c.Operands, out = append(c.Operands, arg.text), append(out, argument{word: arg, role: roleAny})
		}
	}
	c.passed = len(c.options) - own
	return out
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
		if p.attached && len(operands) == 0 {
			operands = []word{{text: "."}}
		}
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
