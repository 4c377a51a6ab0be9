package makefile

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// expand replaces the references to variables and functions in a text.
func (m *Makefile) expand(text string) string {
	defer m.leave()
	if !m.enter() {
		return Unknown
	}
	var out strings.Builder
	for {
		plain, rest, _ := strings.Cut(text, "$")
		if out.WriteString(plain); rest == "" {
			return out.String()
		}
		value, end := "$", 0
		switch rest[0] {
		case '$':
		case '(', '{':
			if end = closing(rest); end < 0 {
				return out.String()
			}
			value = m.reference(rest[1:end])
		default:
			value = m.value(rest[:1])
		}
		if !m.host.Spend(end + len(value) + 1) {
			return Unknown
		}
		out.WriteString(value)
		text = rest[end+1:]
	}
}

// closing returns the index of the bracket that closes the one with which text starts, or -1.
func closing(text string) int {
	opener, closer, depth := text[0], byte(')'), 0
	if opener == '{' {
		closer = '}'
	}
	for i := range len(text) {
		switch text[i] {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// split cuts text into at most n parts, at the separators that are outside brackets.
func split(text string, separator byte, n int) (parts []string) {
	start := 0
	for i := 0; i < len(text) && len(parts) != n-1; i++ {
		switch text[i] {
		case separator:
			parts, start = append(parts, text[start:i]), i+1
		case '(', '{':
			end := closing(text[i:])
			if end < 0 {
				return append(parts, text[start:])
			}
			i += end
		}
	}
	return append(parts, text[start:])
}

var shellName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (m *Makefile) value(name string) string {
	if v, ok := m.variables[name]; ok && v.expanded {
		return v.text
	} else if ok {
		return m.expand(v.text)
	}
	if text, ok := m.host.Environment(name); ok {
		return text
	}
	switch {
	case shellName.MatchString(name):
		return "${" + name + "}"
	case len(name) == 2 && name[1] == 'D':
		return path.Dir(m.value(name[:1]))
	case len(name) == 2 && name[1] == 'F':
		return path.Base(m.value(name[:1]))
	case isUnsettled(name):
		return Unknown
	}
	return ""
}

func (m *Makefile) reference(text string) string {
	if at := strings.IndexAny(text, " \t"); at > 0 && !strings.ContainsAny(text[:at], "$:") {
		return m.function(text[:at], strings.TrimLeft(text[at:], " \t"))
	}
	name, change, _ := strings.Cut(m.expand(text), ":")
	from, to, changes := strings.Cut(change, "=")
	if !changes {
		return m.value(name)
	}
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return m.substitute(from, to, m.value(name))
}

func (m *Makefile) shell(script string) string {
	if output, known := m.host.Shell(script); known {
		return output
	}
	return Unknown
}

// with expands a text while some variables have other values.
func (m *Makefile) with(values map[string]string, text string) string {
	for name, value := range values {
		was, had := m.variables[name]
		m.variables[name] = variable{text: value, expanded: true}
		defer func() {
			if m.variables[name] = was; !had {
				delete(m.variables, name)
			}
		}()
	}
	return m.expand(text)
}

func (m *Makefile) function(name, text string) string {
	args := split(text, ',', -1)
	arg := func(i int) string { return m.expand(strings.Join(args[min(i, len(args)):min(i+1, len(args))], "")) }
	from := func(i int) string { return strings.Join(args[min(i, len(args)):], ",") }
	each := func(i int, f func(string) string) string { return m.mapWords(m.expand(from(i)), f) }
	switch name {
	case "shell":
		return m.shell(m.expand(text))
	case "eval":
		m.read(m.expand(text))
		return ""
	case "info", "warning", "error":
		m.expand(text)
		return ""
	case "call":
		values := map[string]string{}
		for i := range args {
			values[strconv.Itoa(i)] = arg(i)
		}
		return m.with(values, m.variables[strings.TrimSpace(values["0"])].text)
	case "foreach":
		item := strings.TrimSpace(arg(0))
		return m.mapWords(arg(1), func(word string) string { return m.with(map[string]string{item: word}, from(2)) })
	case "if":
		test := strings.TrimSpace(arg(0))
		if test != "" {
			if then := arg(1); then != "" || !isUnsettled(test) {
				return then
			}
		}
		return m.expand(from(2))
	case "or":
		for i := range args {
			if value := strings.TrimSpace(arg(i)); value != "" {
				return value
			}
		}
		return ""
	case "strip", "sort", "wildcard":
		return each(0, func(word string) string { return word })
	case "abspath", "realpath":
		return each(0, func(word string) string {
			if path.IsAbs(word) || word[0] == '$' {
				return word
			}
			return path.Join(m.value("CURDIR"), word)
		})
	case "dir":
		return each(0, func(word string) string { return path.Dir(word) + "/" })
	case "notdir":
		return each(0, path.Base)
	case "basename":
		return each(0, func(word string) string { return strings.TrimSuffix(word, path.Ext(word)) })
	case "addprefix":
		return m.substitute("%", arg(0)+"%", m.expand(from(1)))
	case "addsuffix":
		return m.substitute("%", "%"+arg(0), m.expand(from(1)))
	case "patsubst":
		return m.substitute(arg(0), arg(1), m.expand(from(2)))
	case "subst":
		if old, with, in := arg(0), arg(1), m.expand(from(2)); m.host.Spend(strings.Count(in, old) * len(with)) {
			return strings.ReplaceAll(in, old, with)
		}
	case "filter", "filter-out":
		patterns := strings.Fields(arg(0))
		return each(1, func(word string) string {
			matches := m.host.Spend(len(patterns)) && slices.ContainsFunc(patterns, func(p string) bool { _, ok := match(p, word); return ok })
			if matches == (name == "filter") || isUnsettled(word) {
				return word
			}
			return ""
		})
	case "firstword", "lastword":
		words := strings.Fields(m.expand(text))
		if name == "lastword" {
			slices.Reverse(words)
		}
		return strings.Join(words[:min(1, len(words))], "")
	default:
		m.expand(text)
	}
	return Unknown
}

func (m *Makefile) substitute(pattern, replacement, text string) string {
	return m.mapWords(text, func(word string) string {
		if stem, ok := match(pattern, word); ok {
			return strings.Replace(replacement, "%", stem, 1)
		}
		return word
	})
}

func (m *Makefile) mapWords(text string, f func(string) string) string {
	var words []string
	for word := range strings.FieldsSeq(text) {
		if word = f(word); !m.host.Spend(len(word) + 1) {
			return Unknown
		} else if word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
