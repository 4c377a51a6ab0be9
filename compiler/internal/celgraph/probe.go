package celgraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/runtime"
)

// An expectation is the sort of values that a probe looks at.
type expectation string

const (
	texts    expectation = "texts"
	truths   expectation = "truths"
	numbers  expectation = "numbers"
	sizes    expectation = "sizes"
	anything expectation = "anything"
)

// A probe looks up the values on one path among all the literals that the policy compares them
// with, and marks the atoms that hold. Its node is false if it met anything unexpected; then it
// marks every atom, and CEL has the last word.
type probe struct {
	path
	expects expectation
	node    *runtime.Node
	graph   *runtime.Graph

	atoms    map[string]*atom
	equals   map[string][]*atom
	lengths  uint64 // of the keys of equals, as bits: most other texts need not be hashed
	literals []string
	holders  [][]*atom // for each of literals
	finder   *pattern.Finder
	bounds   []bound
	present  *atom
}

// An atom is the fact that some value of a probe equals, or contains, one of a set of literals.
type atom struct {
	probe *probe
	bit   int
}

func (a *atom) mark(f *runtime.Frame)        { f.Mark(a.bit) }
func (a *atom) marked(f *runtime.Frame) bool { return f.Marked(a.bit) }

func probeKey(on *path, expects expectation) string {
	return fmt.Sprint(expects, " of ", on.root.ID, on)
}

func (c *Compiler) probe(on *path, expects expectation) *probe {
	key := probeKey(on, expects)
	if p := c.probes[key]; p != nil {
		return p
	}
	p := &probe{path: *on, expects: expects, graph: c.graph, atoms: map[string]*atom{}, equals: map[string][]*atom{}}
	p.node = c.graph.Add("index "+key, runtime.BoolType, p.run, on.root)
	c.probes[key] = p
	return p
}

func (p *probe) atom(relation string, literals []string, add func(string, *atom)) *atom {
	key := relation + "\x00" + strings.Join(literals, "\x00\x01") + fmt.Sprint(len(literals))
	if a := p.atoms[key]; a != nil {
		return a
	}
	a := &atom{p, p.graph.Marks}
	p.graph.Marks++
	p.atoms[key] = a
	for _, literal := range literals {
		add(literal, a)
	}
	return a
}

func (p *probe) equal(literals ...string) *atom {
	return p.atom("equals", literals, func(literal string, a *atom) { p.equals[literal] = append(p.equals[literal], a) })
}

func (p *probe) containing(literals ...string) *atom {
	return p.atom("contains", literals, func(literal string, a *atom) {
		i := slices.Index(p.literals, literal)
		if i < 0 {
			i = len(p.literals)
			p.literals, p.holders = append(p.literals, literal), append(p.holders, nil)
		}
		p.holders[i] = append(p.holders[i], a)
	})
}

// any is the atom for there being a value or, among truths, a true one.
func (p *probe) any() *atom {
	p.present = p.atom("any", nil, nil)
	return p.present
}

// surprise is the atom that only something unexpected marks.
func (p *probe) surprise() *atom { return p.atom("surprise", nil, nil) }

func lengthBit(text string) uint64 { return 1 << min(len(text), 63) }

func (p *probe) finish() {
	for literal := range p.equals {
		p.lengths |= lengthBit(literal)
	}
	if len(p.literals) > 0 {
		p.finder = pattern.NewFinder(p.literals)
	}
}
