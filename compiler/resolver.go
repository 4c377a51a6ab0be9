package compiler

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A resolver gives CEL the policy's definitions and the event's inputs.
type resolver struct{ *compiler }

// tableSpaces gives the namespace of each of CEL's tables.
var tableSpaces = map[string]string{"features": "feature", "counters": "counter", "memories": "memory", "judges": "judge", "dials": ValueSpace, "lists": ValueSpace}

func (r resolver) Variable(name string, at lang.Span) (*runtime.Node, error) {
	table, key, isEntry := celgraph.SplitEntry(name)
	if !isEntry {
		if slices.Contains(celgraph.Tables, name) {
			return nil, nil
		}
		// A policy's own name for something hides world, and any field, since a release may add those.
		input := cellib.Inputs()[name]
		if name == flowsInput || input != nil && (!input.Outside && !strings.Contains(name, ".") || r.spelt(name, at) == nil) {
			return r.input(name, at)
		}
		key = name
	}
	var d *definition
	var err error
	if isEntry && table != "lists" {
		d, err = r.lookup(tableSpaces[table], key, at)
	} else {
		d, err = r.value(key, at)
	}
	if err != nil || d == nil {
		return nil, err
	}
	if d.inCEL == nil {
		d.inCEL = r.variable(d.value)
	}
	node := d.inCEL
	switch {
	case isEntry && table == "dials" && !d.is("dial"):
		return nil, nil
	case isEntry && table == "lists" && (node == nil || node.Type.Kind() != types.ListKind):
		return nil, lang.Errorf(at, "type", "%s is not a list of strings", key)
	case node == nil:
		return nil, lang.Errorf(at, "type", "%s is %s, which CEL cannot hold", key, d.describe())
	}
	return node, nil
}

// value evaluates the definition that CEL means by a name, which is nil if there is none.
func (r resolver) value(name string, at lang.Span) (*definition, error) {
	if d := r.spelt(name, at); d != nil {
		return r.use(d, at)
	}
	return nil, r.privateUse(name, at, shippedSpelling+CELName(name))
}

// variable returns the node that CEL reads for a definition's value, or nil if it cannot hold one.
func (r resolver) variable(value any) *runtime.Node {
	switch v := value.(type) {
	case *policy.Dial:
		return v.Node
	case *policy.Feature:
		return v.Node
	case *policy.Counter:
		return v.Node
	case *policy.Memory:
		return v.Node
	case *policy.Judge:
		return v.Node
	}
	return r.nodeOf(value)
}

func (d *definition) describe() string {
	if d.form.Name == "define" {
		return partial.Describe(d.value)
	}
	return "a " + d.form.Name
}

func (r resolver) Fragment(name string, at lang.Span) (*celgraph.Fragment, error) {
	d, err := r.value(name, at)
	if err != nil || d == nil {
		return nil, err
	}
	fragment, ok := d.value.(*celgraph.Fragment)
	if !ok {
		return nil, lang.Errorf(at, "type", "%s is %s, and CEL can call only a fragment", d.Name, d.describe())
	}
	return fragment, nil
}

func (r resolver) HasFragment(name string, at lang.Span) bool {
	d := r.spelt(name, at)
	return d != nil && d.is("fragment")
}

func (r resolver) Names(unknown string) []string {
	names := append(slices.Collect(maps.Keys(cellib.Inputs())), flowsInput)
	for _, d := range r.suggestible(unknown) {
		if d.form.Space == ValueSpace {
			names = append(names, CELName(d.Name))
		}
		for table, space := range tableSpaces {
			if space == d.form.Space && (table != "dials" || d.is("dial")) {
				names = append(names, celgraph.Entry(table, d.Name))
			}
		}
	}
	return names
}

// input returns the node for something that the event or its session provides.
func (c *compiler) input(name string, at lang.Span) (*runtime.Node, error) {
	if node := c.variables[name]; node != nil {
		return node, nil
	}
	if name == flowsInput {
		return c.flows(at)
	}
	input := cellib.Inputs()[name]
	var needs []*runtime.Node
	for _, needed := range input.Needs {
		node, err := resolver{c}.Variable(needed, lang.Span{})
		if err != nil {
			return nil, err
		} else if node == nil {
			return nil, lang.Errorf(at, "unknown-name", "%s needs the policy to define %s", name, needed)
		}
		needs = append(needs, node)
	}
	node := policy.InputNode(c.graph, name, input, needs)
	node.Outside = node.Outside || input.Outside
	if input.IsName {
		c.graph.Name(node, func(v runtime.Value) []string {
			texts, _ := cellib.StringsOf(v.Ref)
			return texts
		})
	}
	c.variables[name], c.inputs[node] = node, input
	return node, nil
}
