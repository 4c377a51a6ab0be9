package diagram

import (
	"errors"
	"slices"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

const (
	nodeKind     = "node"
	constantKind = "constant"
)

// Nodes draws the compiled nodes that the named definitions run, or with no names those of the whole policy.
func Nodes(analysis *compiler.Analysis, names []string, depth int) (*Diagram, error) {
	definitions := drawn(analysis)
	picked, err := pick(definitions, names)
	if err != nil {
		return nil, err
	}
	var boxes []*Box
	for _, n := range analysis.Policy.Graph.Nodes {
		box := &Box{ID: n.ID, Kind: nodeKind, Name: n.Op, Type: n.Type.String()}
		if _, constant := n.Constant(); constant {
			box.Kind = constantKind
		}
		for _, arg := range n.Args {
			box.read(arg.ID)
		}
		boxes = append(boxes, box)
	}
	// A node that is all of a definition takes its name.
	for _, d := range definitions {
		if nodes := nodesOf(d); len(nodes) > 0 && boxes[nodes[0].ID].Kind == nodeKind {
			box := boxes[nodes[0].ID]
			box.Kind, box.Name, box.Place = kindOf(d), d.Name, d.Place.String()
		}
	}
	var roots []int
	for _, i := range picked {
		for _, n := range nodesOf(definitions[i]) {
			roots = append(roots, n.ID)
		}
	}
	if roots == nil {
		return nil, errors.New("that has no nodes of its own: the compiler folds it into whatever reads it")
	}
	return within(boxes, roots, depth), nil
}

// nodesOf returns the nodes of a definition, that of its value first.
func nodesOf(d *compiler.Definition) (nodes []*runtime.Node) {
	switch v := d.Value.(type) {
	case *runtime.Node:
		nodes = append(nodes, v)
	case *policy.Dial:
		nodes = append(nodes, v.Node)
	case *policy.Feature:
		nodes = append(nodes, v.Node)
	case *policy.Belief:
		nodes = append(nodes, v.Node)
	case *policy.Rule:
		nodes = append(nodes, v.When)
	case *policy.Counter:
		nodes = append(nodes, v.Add, v.Reset)
	case *policy.Memory:
		nodes = append(nodes, v.Set, v.When)
	case *policy.TaintSource:
		nodes = append(nodes, v.When, v.Text)
	case *policy.Decision:
		nodes = append(nodes, v.Action)
		for _, action := range v.Actions {
			nodes = append(nodes, action.Utility)
		}
		for _, rule := range v.Rules {
			nodes = append(nodes, rule.When)
		}
	}
	return slices.DeleteFunc(nodes, func(n *runtime.Node) bool { return n == nil })
}
