package makefile

import (
	"slices"
	"strings"
)

// A condition is an ifeq or one of its kin that has not ended.
type condition struct {
	skipping bool // the present branch
	taken    bool // some branch so far surely is
	unsure   bool // some branch so far may be
}

type conditions []condition

func (cs *conditions) skipping() bool {
	return slices.ContainsFunc(*cs, func(c condition) bool { return c.skipping })
}

func (cs *conditions) unsure() bool {
	return slices.ContainsFunc(*cs, func(c condition) bool { return c.unsure })
}

// follow reports whether a line is part of a conditional, and takes it in.
func (cs *conditions) follow(m *Makefile, directive, rest string) bool {
	switch last := len(*cs) - 1; {
	case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, directive):
		*cs = append(*cs, condition{taken: cs.skipping()})
		m.tooDeep = m.tooDeep || len(*cs) > maxDepth
		*cs = (*cs)[:min(len(*cs), maxDepth)]
	case directive == "else" && last >= 0:
		directive, rest = cutWord(rest)
	case directive == "endif" && last >= 0:
		*cs = (*cs)[:last]
		return true
	default:
		return false
	}
	c := &(*cs)[len(*cs)-1]
	if c.skipping = c.taken; !c.taken {
		holds, known := m.test(directive, rest)
		c.skipping, c.taken, c.unsure = known && !holds, known && holds, c.unsure || !known
	}
	return true
}

func (m *Makefile) test(directive, operands string) (holds, known bool) {
	var a, b string
	switch directive {
	case "ifdef", "ifndef":
		a = m.value(m.expand(operands))
	case "ifeq", "ifneq":
		pair := split(strings.TrimSuffix(strings.TrimPrefix(operands, "("), ")"), ',', 2)
		if len(pair) < 2 {
			return false, false
		}
		a, b = m.expand(pair[0]), m.expand(pair[1])
	default:
		return true, true
	}
	same := strings.TrimSpace(a) == strings.TrimSpace(b)
	return same == (directive == "ifeq" || directive == "ifndef"), !isUnsettled(a + b)
}

// isUnsettled reports whether expanded text has a part that only the shell or the disk could tell.
func isUnsettled(text string) bool { return strings.ContainsAny(text, "$*") }
