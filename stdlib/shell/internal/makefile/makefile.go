// Package makefile works out the shell code that GNU make would run for some goals, and runs none of it.
//
// Every target is taken to be out of date, and a condition that cannot be settled takes both ways.
// A variable that nothing defines is left for the shell, as ${NAME}.
package makefile

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Unknown stands in shell code for a value that could not be worked out.
const Unknown = "${_}"

const (
	maxDepth = 64  // of includes, prerequisites and variables
	stepCost = 128 // in bytes, for [Host.Spend]
)

// A Host is what surrounds make. The results that are false could not be known.
type Host struct {
	Read        func(file string) (string, bool)
	Shell       func(script string) (output string, known bool)
	Environment func(name string) (string, bool)
	Spend       func(bytes int) bool // reports whether the work may go on
}

// A Makefile is the rules and variables that have been read.
type Makefile struct {
	host      Host
	goals     []string
	variables map[string]variable
	rules     map[string][]*rule // by target
	patterns  []string           // the targets that have a %
	depth     int
	tooDeep   bool
}

type variable struct {
	text     string
	expanded bool
	fixed    bool // on the command line
}

type rule struct {
	pattern       string // that its targets match, if it is a static pattern rule
	prerequisites []string
	recipe        []string
	setting       string // an assignment that holds for its targets
}

// New returns an empty makefile, for make in a folder with goals and variables on its command line.
func New(dir string, goals []string, settings map[string]string, host Host) *Makefile {
	m := &Makefile{host: host, goals: goals, variables: map[string]variable{}, rules: map[string][]*rule{}}
	for name, text := range map[string]string{
		"CURDIR": dir, "MAKE": "make", "MAKECMDGOALS": strings.Join(goals, " "), "MAKEFILE_LIST": "", "MAKEFLAGS": "",
		"RM": "rm -f", "CC": "cc", "CXX": "g++", "AR": "ar", "SHELL": "/bin/sh",
	} {
		m.variables[name] = variable{text: text, expanded: true}
	}
	for name, text := range settings {
		m.variables[name] = variable{text: text, fixed: true}
	}
	return m
}

// enter goes one level deeper, and reports whether the work may go on. The caller defers leave.
func (m *Makefile) enter() bool {
	m.depth++
	m.tooDeep = m.tooDeep || m.depth > maxDepth
	return !m.tooDeep && m.host.Spend(stepCost)
}

func (m *Makefile) leave() { m.depth-- }

// Include reads a file, if it is there.
func (m *Makefile) Include(file string) {
	if text, ok := m.host.Read(file); ok {
		m.variables["MAKEFILE_LIST"] = variable{text: m.variables["MAKEFILE_LIST"].text + " " + file, expanded: true}
		m.read(text)
	}
}

var (
	assignment   = regexp.MustCompile(`(?s)^\s*((?:(?:export|override|private)\s+)*)([^\s:=#+?!]+)\s*(:{0,3}|[+?!])=\s*(.*)`)
	definition   = regexp.MustCompile(`^\s*((?:(?:export|override)\s+)*)define\s+([^\s:=+?]+)\s*([:+?]*)`)
	continuation = regexp.MustCompile(`\s*\\\n\s*`)
	comment      = regexp.MustCompile(`(^|[^\\])#.*`)
)

func (m *Makefile) read(text string) {
	defer m.leave()
	if !m.enter() || !m.host.Spend(len(text)) {
		return
	}
	var current *rule
	var open conditions
	for lines := logicalLines(text); len(lines) > 0; lines = lines[1:] {
		if command, ok := strings.CutPrefix(lines[0], m.recipePrefix()); ok && current != nil {
			if !open.skipping() {
				current.recipe = append(current.recipe, command)
			}
			continue
		}
		whole := continuation.ReplaceAllString(lines[0], " ")
		line := strings.TrimSpace(strings.ReplaceAll(comment.ReplaceAllString(whole, "$1"), `\#`, "#"))
		first, rest := cutWord(line)
		if d := definition.FindStringSubmatch(line); d != nil {
			end := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "endef") })
			if end < 0 {
				return
			}
			if !open.skipping() {
				m.assign(d[1], d[2], d[3], strings.Join(lines[1:end], "\n"), open.unsure())
			}
			lines = lines[end:]
			continue
		}
		switch {
		case line == "" || open.follow(m, first, rest) || open.skipping():
		case m.set(line, open.unsure()):
			current = nil
		case first == "include" || first == "-include" || first == "sinclude":
			for file := range strings.FieldsSeq(m.expand(rest)) {
				m.Include(file)
			}
		default:
			current = m.addRule(line)
		}
	}
}

func (m *Makefile) recipePrefix() string {
	if prefix := m.variables[".RECIPEPREFIX"].text; prefix != "" {
		return prefix[:1]
	}
	return "\t"
}

// logicalLines keeps a line that ends in a backslash together with the next.
func logicalLines(text string) (lines []string) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	start := 0
	for i := range len(text) {
		if text[i] == '\n' && (i == 0 || text[i-1] != '\\') {
			lines, start = append(lines, text[start:i]), i+1
		}
	}
	return append(lines, text[start:])
}

func cutWord(line string) (first, rest string) {
	at := strings.IndexAny(line+" ", " \t(")
	return line[:at], strings.TrimSpace(line[at:])
}

// set reports whether a line is an assignment, and makes it.
func (m *Makefile) set(line string, unsure bool) bool {
	a := assignment.FindStringSubmatch(line)
	if a != nil {
		m.assign(a[1], m.expand(a[2]), a[3], a[4], unsure)
	}
	return a != nil
}

// assign takes the operator without its "=". Of two values that are both possible, it keeps the first.
func (m *Makefile) assign(modifiers, name, operator, text string, unsure bool) {
	was, had := m.variables[name]
	_, inherited := m.host.Environment(name)
	v := variable{text: text}
	switch {
	case was.fixed && !strings.Contains(modifiers, "override"), operator == "?" && (had || inherited), unsure && was.text != "" && operator != "+":
		return
	case operator == "!":
		v = variable{text: m.shell(m.expand(text)), expanded: true}
	case operator == "+" && was.expanded:
		v = variable{text: was.text + " " + m.expand(text), expanded: true}
	case operator == "+":
		v.text = strings.TrimSpace(was.text + " " + text)
	case strings.HasPrefix(operator, ":"):
		v = variable{text: m.expand(text), expanded: true}
	}
	if m.host.Spend(len(v.text)) {
		m.variables[name] = v
	}
}

// addRule returns the rule that a line starts, or nil.
func (m *Makefile) addRule(line string) *rule {
	parts := split(line, ':', 2)
	if len(parts) < 2 {
		m.expand(line) // for what $(eval) and $(shell) do
		return nil
	}
	r, rest := &rule{}, strings.TrimPrefix(parts[1], ":")
	if assignment.MatchString(rest) {
		r.setting = rest
	} else {
		head := split(rest, ';', 2)
		needs := m.expand(head[0])
		if pattern, after, static := strings.Cut(needs, ":"); static {
			r.pattern, needs = strings.TrimSpace(pattern), after
		}
		r.prerequisites, r.recipe = strings.Fields(strings.ReplaceAll(needs, "|", " ")), head[1:]
	}
	for target := range strings.FieldsSeq(m.expand(parts[0])) {
		if strings.Contains(target, "%") {
			if m.rules[target] == nil {
				m.patterns = append(m.patterns, target)
			}
		} else if m.variables[".DEFAULT_GOAL"].text == "" && r.setting == "" && (target[0] != '.' || strings.Contains(target, "/")) {
			m.variables[".DEFAULT_GOAL"] = variable{text: target, expanded: true}
		}
		m.rules[target] = append(m.rules[target], r)
	}
	return r
}

// Run calls run with each piece of shell code that the goals need, in order.
func (m *Makefile) Run(run func(script string)) error {
	goals := m.goals
	if len(goals) == 0 {
		goals = strings.Fields(m.value(".DEFAULT_GOAL"))
	}
	b := build{m, run, map[string]bool{}, map[*rule]int{}}
	for _, goal := range goals {
		b.make(goal, true)
	}
	if m.tooDeep {
		return errors.New("its makefile nests deeper than the limit of 64 levels")
	}
	return nil
}
