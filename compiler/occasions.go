package compiler

import (
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// anyOccasion asks nothing of a node.
const anyOccasion cellib.Occasion = 0

// occasionsOf returns when a node can be evaluated: when all of the inputs below it exist.
func (c *compiler) occasionsOf(node *runtime.Node) cellib.Occasion {
	for _, n := range c.graph.Nodes[len(c.occasions):] {
		when := cellib.Always
		if input := c.inputs[n]; input != nil {
			when = input.When
		}
		for _, arg := range n.Args {
			when &= c.occasions[arg.ID]
		}
		c.occasions = append(c.occasions, when)
	}
	return c.occasions[node.ID]
}

// available returns an error if node reads an input that does not exist on the given occasion.
func (c *compiler) available(node *runtime.Node, when cellib.Occasion, at lang.Span) error {
	if c.occasionsOf(node)&when == when {
		return nil
	}
	if input := c.inputs[node]; input != nil && input.When&when != when {
		return lang.Errorf(at, "unavailable", "this reads %s, which does not exist %s", input.Name, describeOccasion(when))
	}
	for _, arg := range node.Args {
		if err := c.available(arg, when, at); err != nil {
			return err
		}
	}
	return nil
}

func describeOccasion(when cellib.Occasion) string {
	switch when {
	case cellib.AtCall:
		return "when a call is decided"
	case cellib.AtResult:
		return "when a result arrives"
	case cellib.AtDecide:
		return "in a named decision"
	case cellib.AtRoute:
		return "when a prompt is routed"
	}
	return "here"
}

// reachable marks the nodes that any of roots may evaluate.
func (c *compiler) reachable(roots []*runtime.Node) []bool {
	reached := make([]bool, len(c.graph.Nodes))
	for _, root := range roots {
		if root != nil {
			reached[root.ID] = true
		}
	}
	for id := len(reached) - 1; id >= 0; id-- {
		if reached[id] {
			for _, arg := range c.graph.Nodes[id].Args {
				reached[arg.ID] = true
			}
		}
	}
	return reached
}
