package policy

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
)

// An Influence is how one dial reaches one decision, for a search through the decision's inputs.
type Influence struct {
	Rules    []int // the positions, among the decision's, of those that read the dial
	Unknowns []Unknown
	Numbers  []float64 // the constants nearby, where verdicts tend to change
}

// An Unknown is something that the event decides, and a search may therefore choose.
type Unknown struct {
	Node    *runtime.Node
	Name    string
	Feature *Feature // if it is one
	Belief  *Belief  // if it is one
	Field   *Field   // if it is a place in Node's JSON
}

// A Field is a place in untyped JSON that an expression reads, with what its use suggests it holds.
type Field struct {
	Root *runtime.Node
	Keys []string

	Texts   []string  // it is a string, and is compared with these
	Numbers []float64 // what it is compared with, if it is none of the others
	Bool    bool
	List    bool
}

// Origins knows the CEL that a graph's nodes were made from.
type Origins interface {
	// Describe names a node for a person.
	Describe(*runtime.Node) string
	// Fields returns the JSON that a node's own CEL reads.
	Fields(*runtime.Node) []Field
}

// Influence returns how a dial reaches a decision, or nil if it does not.
func (p *Policy) Influence(dial *Dial, d *Decision) *Influence {
	s := influenceSearch{policy: p, named: map[*runtime.Node]Unknown{}, seen: map[*runtime.Node]bool{}}
	for _, f := range p.Features {
		s.named[f.Node] = Unknown{Node: f.Node, Name: f.Name, Feature: f}
	}
	for _, b := range p.Beliefs {
		s.named[b.Node] = Unknown{Node: b.Node, Name: b.Name, Belief: b}
	}
	for _, n := range p.Graph.Nodes {
		if n.Kind == runtime.Input && isScalar(n) {
			s.named[n] = Unknown{Node: n, Name: p.Origins.Describe(n)}
		}
	}
	s.classify(dial)
	roots := []*runtime.Node{d.Action}
	for i, rule := range d.Rules {
		if s.dialled[rule.When.ID] {
			s.Rules, roots = append(s.Rules, i), append(roots, rule.When)
		}
	}
	if len(s.Rules) == 0 && !s.dialled[d.Action.ID] {
		return nil
	}
	for _, root := range roots {
		s.visit(root)
	}
	return &s.Influence
}

type influenceSearch struct {
	Influence
	policy *Policy
	named  map[*runtime.Node]Unknown
	seen   map[*runtime.Node]bool

	// By node: whether it reads the dial, and whether it reads something that cannot be made up, such as a script.
	dialled, intricate []bool
}

func (s *influenceSearch) classify(dial *Dial) {
	for _, n := range s.policy.Graph.Nodes {
		_, known := n.Constant()
		_, named := s.named[n]
		dialled := n == dial.Node
		intricate := !known && len(n.Args) == 0 && !isScalar(n) && n.Type.Kind() != types.DynKind && n.Type.Kind() != types.MapKind && n.Kind != runtime.Dial
		for _, arg := range n.Args {
			dialled, intricate = dialled || s.dialled[arg.ID], intricate || s.intricate[arg.ID]
		}
		s.dialled, s.intricate = append(s.dialled, dialled), append(s.intricate, intricate && !named)
	}
}

func isScalar(n *runtime.Node) bool {
	return n.Type.Kind() == types.BoolKind || runtime.Fits(n.Type, runtime.NumberType)
}

// visit descends as far as it can choose values, so that those it chooses are consistent with one another.
func (s *influenceSearch) visit(n *runtime.Node) {
	if s.seen[n] || n.Kind == runtime.Dial {
		return
	}
	s.seen[n] = true
	if v, known := n.Constant(); known {
		if runtime.Fits(n.Type, runtime.NumberType) {
			s.Numbers = append(s.Numbers, v.Num)
		}
		return
	}
	if unknown, named := s.named[n]; named && (unknown.Belief != nil || !s.dialled[n.ID]) {
		s.Unknowns = append(s.Unknowns, unknown)
		return
	}
	if isScalar(n) && !s.dialled[n.ID] && (s.intricate[n.ID] || len(n.Args) == 0 || n.Kind == runtime.Judge) {
		s.Unknowns = append(s.Unknowns, Unknown{Node: n, Name: s.policy.Origins.Describe(n)})
		return
	}
	for _, field := range s.policy.Origins.Fields(n) {
		name := strings.Join(append([]string{field.Root.Op}, field.Keys...), ".")
		s.Numbers = append(s.Numbers, field.Numbers...)
		if i := slices.IndexFunc(s.Unknowns, func(u Unknown) bool { return u.Name == name }); i < 0 {
			s.Unknowns = append(s.Unknowns, Unknown{Node: field.Root, Name: name, Field: &field})
		} else if earlier := s.Unknowns[i].Field; earlier != nil {
			earlier.Texts = append(earlier.Texts, field.Texts...)
		}
	}
	for _, arg := range n.Args {
		s.visit(arg)
	}
}
