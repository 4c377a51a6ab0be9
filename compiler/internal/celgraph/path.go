package celgraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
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

// field returns nil for a fact, which no probe may fetch.
func (p *path) field(of *types.Type, name string) *path {
	next := hop{key: &name}
	if object := cellib.ObjectOf(of); object != nil {
		if next.field = object.Field(name); next.field != nil && next.field.Known != nil {
			return nil
		}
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
