package runtime

import (
	"encoding/binary"
	"slices"
	"sync"
)

// Most of a graph gives the same values for every call of one tool in one project: a read has no commands,
// so it has none that delete. A frame notes which nodes read nothing of the event but its names (see
// [Graph.Name]), and the next frame with the same names starts with their values.

// So many combinations of names are kept, none longer than this.
const (
	maxMemos   = 512
	maxMemoKey = 1 << 10
)

// A memo is what follows from one combination of names. It is replaced, and never changed.
type memo struct {
	values []steady
	marks  []uint64
}

// steady is the value of a node that read only names.
type steady struct {
	id    int
	value Value
}

type memos struct {
	sync.RWMutex
	byKey map[string]*memo
}

// A name is an input that takes few values, and how to spell one of them.
type name struct {
	node  *Node
	texts func(Value) []string
}

// Name says that an input takes few values, as a tool's name does. No value of it may change later.
func (g *Graph) Name(input *Node, texts func(Value) []string) {
	g.names = append(g.names, name{input, texts})
}

// Recall gives the frame what earlier ones found out from the same names, at the same kind of event.
func (f *Frame) Recall(kind string) {
	if f.graph.Naive {
		return
	}
	f.key = append(f.key[:0], kind...)
	for _, n := range f.graph.names {
		texts := n.texts(f.Eval(n.node))
		f.key = binary.AppendUvarint(f.key, uint64(len(texts)))
		for _, text := range texts {
			f.key = append(binary.AppendUvarint(f.key, uint64(len(text))), text...)
		}
	}
	if len(f.key) > maxMemoKey {
		f.key = nil
		return
	}
	for _, n := range f.graph.names {
		f.slots[n.node.ID].varies = false
	}
	f.graph.memos.RLock()
	f.recalled = f.graph.memos.byKey[string(f.key)]
	f.graph.memos.RUnlock()
	if f.recalled == nil {
		f.recalled = &memo{marks: make([]uint64, len(f.Marks))}
	}
	for _, s := range f.recalled.values {
		f.slots[s.id] = slot{value: s.value, epoch: f.epoch}
	}
	for i, marks := range f.recalled.marks {
		f.Marks[i] |= marks
	}
}

// memorise adds what the frame has found out to what it recalled.
func (f *Frame) memorise() {
	if f.Deadline.Misses() > 0 {
		return // a search that was cut short gives what it had found, and does not fail
	}
	learned := &memo{slices.Concat(f.recalled.values, f.steady), slices.Clone(f.recalled.marks)}
	for _, bit := range f.steadyMarks {
		learned.marks[bit/64] |= 1 << (bit % 64)
	}
	m := &f.graph.memos
	m.Lock()
	defer m.Unlock()
	if m.byKey == nil || len(m.byKey) >= maxMemos {
		m.byKey = map[string]*memo{}
	}
	m.byKey[string(f.key)] = learned
}
