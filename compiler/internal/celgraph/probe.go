package celgraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// A path leads from a node's value to values inside it, such as each argument of each command.
type path struct {
	root *runtime.Node
	hops []hop
	safe bool // following it cannot fail
}

// A hop goes to a field of an object, a key of a map or, with neither, each element of a list.
type hop struct {
	field *cellib.Field
	key   *string
}

func (p *path) elements() *path { return &path{root: p.root, hops: append(slices.Clip(p.hops), hop{})} }

func (p *path) field(of *types.Type, name string) *path {
	next := hop{key: &name}
	if object := cellib.ObjectOf(of); object != nil {
		next.field = object.Field(name)
	}
	return &path{root: p.root, hops: append(slices.Clip(p.hops), next), safe: p.safe && next.field != nil}
}

func (p *path) plural() bool { return slices.Contains(p.hops, hop{}) }

func (p *path) within(outer *path) bool {
	return p.root == outer.root && strings.HasPrefix(p.String(), outer.String())
}

func (p *path) String() string {
	var text strings.Builder
	for _, h := range p.hops {
		if h.key == nil {
			text.WriteString("[]")
		} else {
			fmt.Fprintf(&text, "[%q]", *h.key)
		}
	}
	return text.String()
}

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

func (a *atom) mark(f *runtime.Frame)        { f.Marks[a.bit/64] |= 1 << (a.bit % 64) }
func (a *atom) marked(f *runtime.Frame) bool { return f.Marks[a.bit/64]&(1<<(a.bit%64)) != 0 }

func (c *Compiler) probe(on *path, expects expectation) *probe {
	op := fmt.Sprint("index ", expects, " ", on)
	key := fmt.Sprint(on.root.ID, op)
	if p := c.probes[key]; p != nil {
		return p
	}
	p := &probe{path: *on, expects: expects, graph: c.graph, atoms: map[string]*atom{}, equals: map[string][]*atom{}}
	p.node = c.graph.Add(op, runtime.BoolType, p.run, on.root)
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

func (p *probe) finish() {
	if len(p.literals) > 0 {
		p.finder = pattern.NewFinder(p.literals)
	}
}

func (p *probe) run(f *runtime.Frame) runtime.Value {
	if root := f.Eval(p.root); !root.Failed() && p.follow(f, root.CEL(), p.hops) {
		return runtime.Bool(true)
	}
	for _, a := range p.atoms {
		a.mark(f)
	}
	return runtime.Bool(false)
}

// follow looks at what hops lead to from v, which is a CEL value or decoded JSON.
func (p *probe) follow(f *runtime.Frame, v any, hops []hop) bool {
	if len(hops) == 0 {
		return p.look(f, v)
	}
	h, rest := hops[0], hops[1:]
	if boxed, ok := v.(ref.Val); ok {
		if items, ok := cellib.Items(boxed); ok && h.key == nil {
			return followEach(p, f, items, rest)
		} else if items, ok := cellib.Texts(boxed); ok && h.key == nil && len(rest) == 0 {
			return p.lookAll(f, items)
		}
		v = boxed.Value()
	}
	switch {
	case h.field != nil && h.field.Text != nil && len(rest) == 0 && p.expects == texts:
		p.lookUp(f, h.field.Text(v))
		return true
	case h.field != nil && h.field.Texts != nil && len(rest) == 1 && rest[0].key == nil:
		return p.lookAll(f, h.field.Texts(v))
	case h.field != nil:
		return p.follow(f, h.field.Get(v), rest)
	case h.key != nil:
		object, _ := v.(map[string]any)
		item, present := object[*h.key]
		return present && p.follow(f, item, rest)
	}
	switch items := v.(type) {
	case []string:
		return len(items) == 0 || len(rest) == 0 && p.lookAll(f, items)
	case []any:
		return followEach(p, f, items, rest)
	case []ref.Val:
		return followEach(p, f, items, rest)
	}
	return false
}

func followEach[T any](p *probe, f *runtime.Frame, items []T, hops []hop) bool {
	for _, item := range items {
		if !p.follow(f, item, hops) {
			return false
		}
	}
	return true
}

func (p *probe) lookAll(f *runtime.Frame, items []string) bool {
	if p.expects == anything && len(items) > 0 {
		p.present.mark(f)
	}
	if p.expects == texts {
		for _, item := range items {
			p.lookUp(f, item)
		}
	}
	return p.expects == texts || p.expects == anything || len(items) == 0
}

func (p *probe) look(f *runtime.Frame, v any) bool {
	switch p.expects {
	case texts:
		text, ok := v.(string)
		if boxed, isBoxed := v.(types.String); isBoxed {
			text, ok = string(boxed), true
		}
		p.lookUp(f, text)
		return ok
	case numbers:
		switch x := v.(type) {
		case float64:
			return p.compare(f, x)
		case types.Double:
			return p.compare(f, float64(x))
		case types.Int:
			return p.compare(f, float64(x))
		}
		return false
	case sizes:
		list, ok := v.(traits.Lister)
		return ok && p.compare(f, float64(list.Size().(types.Int)))
	case truths:
		if v == false || v == types.False {
			return true
		}
		p.present.mark(f)
		return v == true || v == types.True
	}
	p.present.mark(f)
	return true
}

func (p *probe) lookUp(f *runtime.Frame, text string) {
	for _, a := range p.equals[text] {
		a.mark(f)
	}
	if p.finder != nil {
		p.finder.Find(text, func(i int) {
			for _, a := range p.holders[i] {
				a.mark(f)
			}
		})
	}
}
