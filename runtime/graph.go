// Package runtime holds the decision graph that a policy compiles to, and evaluates it.
//
// A graph is immutable once built, so any number of goroutines may evaluate it, each in its own
// [Frame]. Nodes are lazy: one runs when another asks for its value, and at most once per event.
package runtime

import (
	"encoding/binary"
	"slices"
	"strconv"
	"sync"

	"github.com/google/cel-go/common/types"
)

// A Run computes a node's value. It asks the frame for the arguments that it needs.
type Run func(*Frame) Value

// A Kind says what a node is, to the passes that treat some nodes apart.
type Kind uint8

// The kinds of node.
const (
	Other Kind = iota
	Dial
	Input       // something that the event or its session provides
	Judge       // a judge's answer
	Negation    // BDSL's not, of its one argument
	Logarithm   // of its one argument
	Choice      // of its second argument if the first is true, and otherwise of its third
	Conjunction // CEL's &&
	Disjunction // CEL's ||
	Sameness    // of two strings
)

// A Node is one typed operation of a graph.
type Node struct {
	run  Run    // nil for a constant; beside ID, since evaluation reads both
	ID   int    // index in Graph.Nodes; arguments come first
	Op   string // with Args, it identifies the computation; a pass reads Kind, never this text
	Kind Kind
	Type *types.Type
	Args []*Node

	// Outside marks a node that may fetch a fact, and so must not run before it is needed.
	Outside bool

	constant Value
}

// As gives the node a kind, and returns it.
func (n *Node) As(kind Kind) *Node {
	n.Kind = kind
	return n
}

// Constant returns the node's value if that is known without an event.
func (n *Node) Constant() (Value, bool) { return n.constant, n.run == nil }

// A Graph is a set of nodes. Its zero value is empty and shares common subexpressions.
type Graph struct {
	Nodes []*Node
	Marks int // how many bits a frame keeps for the index

	// Naive turns optimisation off, here and in the compiler, to give tests something to compare with.
	Naive bool

	shared map[string]*Node
	frames sync.Pool
	names  []name
	memos  memos
}

// Add returns the node that applies op to args. Nodes with equal op and args are one node,
// so op must say everything that run depends on besides args.
func (g *Graph) Add(op string, typ *types.Type, run Run, args ...*Node) *Node {
	if n := g.Find(op, args...); n != nil {
		return n
	}
	n := &Node{ID: len(g.Nodes), Op: op, Type: typ, Args: args, run: run}
	n.Outside = AnyOutside(args)
	if g.shared == nil {
		g.shared = map[string]*Node{}
	}
	g.shared[key(op, args)] = n
	g.Nodes = append(g.Nodes, n)
	return n
}

// AnyOutside reports whether any of some nodes may fetch a fact.
func AnyOutside(nodes []*Node) bool {
	return slices.ContainsFunc(nodes, func(n *Node) bool { return n.Outside })
}

// Find returns the node that Add would share, or nil.
func (g *Graph) Find(op string, args ...*Node) *Node {
	if g.Naive {
		return nil
	}
	return g.shared[key(op, args)]
}

func key(op string, args []*Node) string {
	ids := binary.AppendUvarint(make([]byte, 0, 32), uint64(len(args)))
	for _, arg := range args {
		ids = binary.AppendUvarint(ids, uint64(arg.ID))
	}
	return string(ids) + op
}

// Const returns the node for a known number, boolean, string or symbol.
func (g *Graph) Const(typ *types.Type, v Value) *Node {
	var op string
	switch typ {
	case BoolType:
		op = strconv.FormatBool(v.True())
	case TextType:
		op = strconv.Quote(v.Text())
	case SymbolType:
		op = "'" + v.Text()
	default:
		op = strconv.FormatFloat(v.Num, 'g', -1, 64)
	}
	return g.Known(op, typ, v)
}

// HasText reports whether a text is one of the graph's constants.
func (g *Graph) HasText(text string) bool { return g.Find(strconv.Quote(text)) != nil }

// Known returns the node for a value of any type that op computes without an event.
func (g *Graph) Known(op string, typ *types.Type, v Value) *Node {
	n := g.Add(op, typ, nil)
	n.constant = v
	return n
}

// Checked returns a node that fails unless node's value fits one of the types in want, which wanted names.
func (g *Graph) Checked(node *Node, want []*types.Type, wanted string, at Place) *Node {
	return g.Add("as "+wanted, want[0], func(f *Frame) Value {
		v := f.Eval(node)
		got, _ := v.CEL().Type().(*types.Type)
		if v.Failed() || slices.ContainsFunc(want, func(t *types.Type) bool { return got != nil && Fits(got, t) }) {
			return v
		}
		return Fail(at, "got %s, want %s", v.CEL().Type().TypeName(), wanted)
	}, node)
}
