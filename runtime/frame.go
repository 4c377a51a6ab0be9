package runtime

import (
	"context"
	"slices"
	"time"

	"github.com/google/cel-go/common/types/ref"
)

// A Frame remembers the values of a graph's nodes during one event.
type Frame struct {
	// Scope is what input nodes read: the event, its session and the dials in force.
	Scope any

	// Marks holds one bit for each literal that the graph's index has found in this event.
	Marks []uint64

	// Deadline bounds the event's work. It is nil in a new frame.
	Deadline *Deadline

	graph *Graph
	slots []slot
	stack []ref.Val // the arguments of the calls under way
	epoch uint64    // a slot is filled if it carries this number, so a new event clears nothing
}

type slot struct {
	value Value
	epoch uint64
}

// Frame returns an empty frame. Release it when the event is decided.
func (g *Graph) Frame(scope any) *Frame {
	f, _ := g.frames.Get().(*Frame)
	if f == nil || len(f.slots) < len(g.Nodes) || len(f.Marks) <= g.Marks/64 {
		f = &Frame{graph: g, slots: make([]slot, len(g.Nodes)), Marks: make([]uint64, g.Marks/64+1)}
	}
	clear(f.Marks)
	f.Scope = scope
	f.epoch++
	return f
}

// ConstantFrame returns a frame in which only constants can be evaluated. It needs no release.
func ConstantFrame() *Frame {
	return &Frame{Deadline: new(NewDeadline(context.Background(), Fixed(time.Second), true))}
}

// Release returns the frame to its graph for another event.
func (f *Frame) Release() {
	clear(f.stack[:cap(f.stack)])
	f.Scope, f.Deadline, f.stack = nil, nil, f.stack[:0]
	f.graph.frames.Put(f)
}

// Eval returns the value of n, running it if this event has not yet.
func (f *Frame) Eval(n *Node) Value {
	if n.run == nil {
		return n.constant
	}
	s := &f.slots[n.ID]
	if s.epoch != f.epoch {
		s.value = n.run(f)
		s.epoch = f.epoch
	}
	return s.value
}

// Peek returns the value of n if this event has needed it, and otherwise the zero Value.
func (f *Frame) Peek(n *Node) Value {
	if s := &f.slots[n.ID]; s.epoch == f.epoch {
		return s.value
	}
	return Value{}
}

// Pin gives n a value for this event, in place of the one that it would compute.
func (f *Frame) Pin(n *Node, v Value) { f.slots[n.ID] = slot{v, f.epoch} }

// Push lends room for the arguments of a call, which saves allocating it. Pop takes it back, given the mark.
func (f *Frame) Push(count int) (args []ref.Val, mark int) {
	mark = len(f.stack)
	f.stack = slices.Grow(f.stack, count)[:mark+count]
	return f.stack[mark : mark+count : mark+count], mark
}

// Pop takes back all that has been lent since mark.
func (f *Frame) Pop(mark int) { f.stack = f.stack[:mark] }

// Aside runs do with nothing remembered, so that it may pin other values, and then puts back what was.
// Its work counts as the event's.
func (f *Frame) Aside(do func()) {
	spare := f.graph.Frame(nil)
	swap := func() {
		f.slots, f.Marks, f.epoch, spare.slots, spare.Marks, spare.epoch = spare.slots, spare.Marks, spare.epoch, f.slots, f.Marks, f.epoch
	}
	swap()
	defer spare.Release()
	defer swap()
	do()
}
