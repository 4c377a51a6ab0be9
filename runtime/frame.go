package runtime

// A Frame remembers the values of a graph's nodes during one event.
type Frame struct {
	// Scope is what input nodes read: the event, its session and the dials in force.
	Scope any

	graph *Graph
	slots []slot
	epoch uint64 // a slot is filled if it carries this number, so a new event clears nothing
}

type slot struct {
	value Value
	epoch uint64
}

// Frame returns an empty frame. Release it when the event is decided.
func (g *Graph) Frame(scope any) *Frame {
	f, _ := g.frames.Get().(*Frame)
	if f == nil || len(f.slots) < len(g.Nodes) {
		f = &Frame{graph: g, slots: make([]slot, len(g.Nodes))}
	}
	f.Scope = scope
	f.epoch++
	return f
}

// Release returns the frame to its graph for another event.
func (f *Frame) Release() {
	f.Scope = nil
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

// Pin gives n a value for this event, in place of the one that it would compute.
func (f *Frame) Pin(n *Node, v Value) { f.slots[n.ID] = slot{v, f.epoch} }
