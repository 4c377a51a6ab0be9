package runtime

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/google/cel-go/common/types/ref"
)

// A Frame remembers the values of a graph's nodes during one event.
type Frame struct {
	// Marks holds one bit for each literal that the graph's index has found in this event.
	Marks []uint64

	// Deadline bounds the event's work. It is nil in a new frame.
	Deadline *Deadline

	scope any
	graph *Graph
	slots []slot
	stack []ref.Val // the arguments of the calls under way
	epoch uint32    // a slot is filled if it carries this number, so a new event clears nothing

	// See recall.go.
	varies      bool // the node under way has read more of the event than its names
	key         []byte
	recalled    *memo    // nil if nothing is to be memorised
	steady      []steady // without those that only other steady nodes read
	steadyMarks []int
}

type slot struct {
	value  Value
	epoch  uint32
	varies bool
}

// Frame returns an empty frame. Release it when the event is decided.
func (g *Graph) Frame(scope any) *Frame {
	f, _ := g.frames.Get().(*Frame)
	if f == nil || f.epoch == math.MaxUint32 || len(f.slots) < len(g.Nodes) || len(f.Marks) <= g.Marks/64 {
		f = &Frame{graph: g, slots: make([]slot, len(g.Nodes)), Marks: make([]uint64, g.Marks/64+1)}
	}
	clear(f.Marks)
	f.scope = scope
	f.epoch++
	return f
}

// ConstantFrame returns a frame in which only constants can be evaluated. It needs no release.
func ConstantFrame() *Frame {
	return &Frame{Deadline: new(NewDeadline(context.Background(), Fixed(time.Second), true))}
}

// Release returns the frame to its graph for another event.
func (f *Frame) Release() {
	if f.recalled != nil && len(f.steady) > 0 {
		f.memorise()
	}
	clear(f.stack[:cap(f.stack)])
	f.scope, f.Deadline, f.stack = nil, nil, f.stack[:0]
	f.recalled, f.steady, f.steadyMarks = nil, f.steady[:0], f.steadyMarks[:0]
	f.graph.frames.Put(f)
}

// Scope returns what input nodes read: the event, its session and the dials in force.
func (f *Frame) Scope() any {
	f.Vary()
	return f.scope
}

// Vary says that the node under way may have another value at the next event, whatever its names.
func (f *Frame) Vary() { f.varies = true }

// Mark sets one of [Frame.Marks].
func (f *Frame) Mark(bit int) {
	f.Marks[bit>>6] |= 1 << (bit & 63)
	if !f.varies && f.recalled != nil {
		f.steadyMarks = append(f.steadyMarks, bit)
	}
}

// Marked reports whether one of [Frame.Marks] is set.
func (f *Frame) Marked(bit int) bool { return f.Marks[bit>>6]&(1<<(bit&63)) != 0 }

// Eval returns the value of n, running it if this event has not yet.
func (f *Frame) Eval(n *Node) Value {
	if n.run == nil {
		return n.constant
	}
	s := &f.slots[n.ID]
	if s.epoch != f.epoch {
		return f.fill(s, n)
	}
	if s.varies {
		f.varies = true
	}
	return s.value
}

func (f *Frame) fill(s *slot, n *Node) Value {
	outer, below := f.varies, len(f.steady)
	f.varies = false
	v := n.run(f)
	varies := f.varies || v.Failed() // it may have run out of time
	s.value, s.epoch, s.varies, f.varies = v, f.epoch, varies, outer || varies
	if !varies && f.recalled != nil {
		f.steady = append(f.steady[:below], steady{n.ID, v})
	}
	return v
}

// Peek returns the value of n if this event has needed it, and otherwise the zero Value.
func (f *Frame) Peek(n *Node) Value {
	f.Vary()
	if s := &f.slots[n.ID]; s.epoch == f.epoch {
		return s.value
	}
	return Value{}
}

// Pin gives n a value for this event, in place of the one that it would compute. What is already known stays.
func (f *Frame) Pin(n *Node, v Value) { f.slots[n.ID] = slot{v, f.epoch, true} }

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
		f.recalled, spare.recalled = spare.recalled, f.recalled
	}
	swap()
	defer spare.Release()
	defer swap()
	do()
}
