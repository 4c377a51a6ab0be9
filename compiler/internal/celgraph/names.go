package celgraph

import (
	"maps"
	"strings"
	"sync/atomic"

	"github.com/bdsl-lang/bdsl/runtime"
)

// An expression is remembered for this many names, of at most this length. Others run every time.
const (
	maxNames      = 256
	maxNameLength = 128
)

// pure stands for the name of a fragment that reads nothing but its arguments.
var pure = &runtime.Node{}

// Name says that an input is a string that takes few values, as a tool's name does.
func (c *Compiler) Name(input *runtime.Node) { c.namedBy[input] = input }

// soleName returns the name that all of args are functions of, or nil.
func (c *Compiler) soleName(args []*runtime.Node) (name *runtime.Node) {
	for _, arg := range args {
		if _, known := arg.Constant(); known || c.namedBy[arg] == pure {
			continue
		}
		if c.namedBy[arg] == nil || name != nil && name != c.namedBy[arg] {
			return nil
		}
		name = c.namedBy[arg]
	}
	return name
}

// remembering returns a run that is done once for each value of a name.
func remembering(name *runtime.Node, run runtime.Run) runtime.Run {
	var remembered atomic.Pointer[map[string]runtime.Value] // replaced and never changed, so that reading takes no lock
	remembered.Store(&map[string]runtime.Value{})
	return func(f *runtime.Frame) runtime.Value {
		key, values := f.Eval(name).Text(), *remembered.Load()
		v, found := values[key]
		if found {
			return v
		}
		if v = run(f); !v.Failed() && len(values) < maxNames && len(key) <= maxNameLength {
			values = maps.Clone(values)
			values[strings.Clone(key)] = v
			remembered.Store(&values)
		}
		return v
	}
}
