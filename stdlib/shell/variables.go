package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type variable struct {
	word
	rival    *word  // the value before an assignment that may not have run
	elements []word // of an array
	readOnly bool
}

type binding struct {
	name string
	was  variable
	had  bool
}

// A value is one of a list of assignments, the latest first, which commands share.
type value struct {
	name, text string
	earlier    *value
}

func unresolved(name string) word { return word{text: "$" + name, unknown: true} }

func (w *walker) bind(name string, v variable) {
	was, had := w.variables[name]
	if was.readOnly || !w.spend(stepCost) {
		return
	}
	if w.variables == nil {
		w.variables = map[string]variable{}
	}
	if !had {
		w.assigned = append(w.assigned, name)
	}
	w.undo = append(w.undo, binding{name, was, had})
	w.variables[name], w.values = v, &value{name, v.text, w.values}
}

func (w *walker) unwind(mark int) {
	for len(w.undo) > mark {
		b := w.undo[len(w.undo)-1]
		w.undo, w.values = w.undo[:len(w.undo)-1], w.values.earlier
		if b.had {
			w.variables[b.name] = b.was
		} else {
			delete(w.variables, b.name)
		}
	}
}

// evaluate returns the value that an assignment gives its variable.
func (w *walker) evaluate(a *syntax.Assign) variable {
	v := variable{word: w.joined(a.Value)}
	if a.Array != nil {
		for _, e := range a.Array.Elems {
			if e.Index != nil {
				w.substitutions(e.Index)
			}
			if e.Value != nil {
				v.elements = append(v.elements, w.fields([]*syntax.Word{e.Value})...)
			}
		}
		v.word = w.join(v.elements)
	}
	if a.Index != nil {
		w.substitutions(a.Index)
		v.unknown = true
	}
	if a.Append {
		v = variable{word: w.concat(w.lookup(a.Name.Value), v.word)}
	}
	if was, had := w.variables[a.Name.Value]; had && (w.conditional || w.positional != nil) && was.text != v.text {
		v.rival = &was.word
	}
	return v
}

// declare handles export, local and their kin, which expand every value before they assign any.
func (w *walker) declare(x *syntax.DeclClause) {
	args := []word{{text: x.Variant.Value}}
	var bindings []binding
	transforms := false
	for _, a := range x.Args {
		switch {
		case a.Name == nil:
			arg := w.joined(a.Value)
			transforms = transforms || strings.HasPrefix(arg.text, "-") && strings.ContainsAny(arg.text, "nlui")
			args = append(args, arg)
		case a.Naked:
			args = append(args, word{text: a.Name.Value})
		default:
			v := w.evaluate(a)
			if transforms || strings.Contains(v.text, "{") && a.Value != nil && a.Value.Lit() != "" {
				v.word = unresolved(a.Name.Value)
			}
			v.readOnly = x.Variant.Value == "readonly"
			bindings = append(bindings, binding{name: a.Name.Value, was: v})
			args = append(args, w.concat(word{text: a.Name.Value + "="}, v.word))
		}
	}
	for _, b := range bindings {
		w.assignment(b.name, b.was)
	}
	w.run(args, stream{})
}

func (w *walker) lookup(name string) word {
	if v, ok := w.variables[name]; ok {
		if v.rival != nil {
			if w.sawRival = true; w.useRival {
				return *v.rival
			}
		}
		return v.word
	}
	switch name {
	case "HOME":
		return word{text: Resolve("~", "", w.home)}
	case "PWD":
		return word{text: Resolve(".", w.dir, "")}
	case "TMPDIR":
		return word{text: "/tmp"}
	case "XDG_CONFIG_HOME", "XDG_STATE_HOME":
		usual := "~/.config"
		if name == "XDG_STATE_HOME" {
			usual = "~/.local/state"
		}
		return word{text: Resolve(usual, "", w.home), unknown: true}
	case "IFS":
		return word{text: " \t\n"}
	case "@", "*":
		if w.positional != nil {
			return w.join(w.positional)
		}
	}
	if name != "" && name[0] >= '1' && name[0] <= '9' {
		if n, err := strconv.Atoi(name); err == nil && n <= len(w.positional) {
			return w.positional[n-1]
		}
	}
	return unresolved(name)
}

// elements returns the words of "$@" or "${array[@]}", or nil.
func (w *walker) elements(p *syntax.ParamExp) []word {
	if p.Param == nil || p.Length || p.Excl || p.Exp != nil || p.Slice != nil || p.Repl != nil {
		return nil
	}
	if index, ok := p.Index.(*syntax.Word); ok && index.Lit() == "@" {
		return w.variables[p.Param.Value].elements
	}
	if p.Param.Value == "@" {
		return w.positional
	}
	return nil
}

func (w *walker) parameter(p *syntax.ParamExp) word {
	if p.Param == nil {
		return word{text: "$_", unknown: true, from: w.substitutions(p)}
	}
	value := w.lookup(p.Param.Value)
	if p.Length || p.Excl || p.Index != nil && p.Param.Value != "BASH_SOURCE" || p.Slice != nil || p.Repl != nil || p.Flags != nil || p.Modifiers != nil {
		return word{text: "$" + p.Param.Value, unknown: true, from: w.union(value.from, w.substitutions(p))}
	}
	if p.Exp == nil {
		return value
	}
	operand := w.joined(p.Exp.Word)
	switch p.Exp.Op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		if value.unknown {
			value.text = "${" + p.Param.Value + ":?}"
		}
		return value
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if value.text != "" && value.text != "$"+p.Param.Value {
			return value
		}
		operand.unknown = operand.unknown || value.unknown
		return operand
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if value.text == "" && p.Exp.Op == syntax.AlternateUnsetOrNull {
			return value
		}
		operand.unknown = operand.unknown || value.unknown
		return operand
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if at := strings.LastIndexByte(value.text, '/'); at > 0 && !value.unknown && operand.text == "/*" && p.Exp.Op == syntax.RemSmallSuffix {
			value.text = value.text[:at]
			return value
		}
		if value.unknown || operand.unknown || isGlob(operand.text) {
			break
		}
		if p.Exp.Op == syntax.RemSmallSuffix || p.Exp.Op == syntax.RemLargeSuffix {
			value.text = strings.TrimSuffix(value.text, operand.text)
		} else {
			value.text = strings.TrimPrefix(value.text, operand.text)
		}
		return value
	}
	return word{text: "$" + p.Param.Value, unknown: true, from: w.union(value.from, operand.from)}
}
