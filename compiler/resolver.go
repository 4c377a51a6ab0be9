package compiler

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// A resolver gives CEL the policy's definitions and the event's inputs.
type resolver struct{ *compiler }

// tableSpaces gives the namespace of each of CEL's tables.
var tableSpaces = map[string]string{"features": "feature", "counters": "counter", "judges": "judge", "dials": valueSpace, "lists": valueSpace}

func (r resolver) Variable(name string, at lang.Span) (*runtime.Node, error) {
	table, key, isEntry := celgraph.SplitEntry(name)
	space := tableSpaces[table]
	if !isEntry {
		if slices.Contains(celgraph.Tables, name) {
			return nil, nil
		}
		if name == flowsInput || cellib.Inputs()[name] != nil {
			return r.input(name, at)
		}
		space, key = valueSpace, r.spelling(name)
	}
	d, err := r.lookup(space, key, at)
	if err != nil || d == nil {
		return nil, err
	}
	if node := r.variables[name]; node != nil {
		return node, nil
	}
	var node *runtime.Node
	if v, ok := d.value.(interface{ variable() *runtime.Node }); ok {
		node = v.variable()
	} else {
		node = r.nodeOf(d.value)
	}
	switch {
	case isEntry && table == "dials" && !d.is("dial"):
		return nil, nil
	case isEntry && table == "lists" && (node == nil || node.Type.Kind() != types.ListKind):
		return nil, lang.Errorf(at, "type", "%s is not a list of strings", key)
	case node == nil:
		return nil, lang.Errorf(at, "type", "%s is %s, which CEL cannot hold", key, d.describe())
	}
	r.variables[name] = node
	return node, nil
}

func (d *definition) describe() string {
	if d.form.Name == "define" {
		return stdlib.Describe(d.value)
	}
	return "a " + d.form.Name
}

// spelling returns the BDSL name that a CEL name stands for.
func (c *compiler) spelling(name string) string {
	if c.celNames == nil {
		c.celNames = map[string]string{}
		for _, defined := range namesIn(c.definitions, valueSpace) {
			c.celNames[celName(defined)] = defined
		}
	}
	if c.byName[qualifiedName{valueSpace, name}] != nil {
		return name
	}
	return c.celNames[name]
}

func (r resolver) Fragment(name string, at lang.Span) (*celgraph.Fragment, error) {
	d, err := r.lookup(valueSpace, r.spelling(name), at)
	if err != nil || d == nil {
		return nil, err
	}
	fragment, ok := d.value.(*celgraph.Fragment)
	if !ok {
		return nil, lang.Errorf(at, "type", "%s is %s, and CEL can call only a fragment", d.Name, d.describe())
	}
	return fragment, nil
}

func (r resolver) Names(unknown string) []string {
	names := append(slices.Collect(maps.Keys(cellib.Inputs())), flowsInput)
	for _, d := range r.suggestible(unknown) {
		if d.form.Space == valueSpace {
			names = append(names, celName(d.Name))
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
	node := c.graph.Add(name, input.Type, func(f *runtime.Frame) runtime.Value {
		var values []ref.Val
		for _, needed := range needs {
			v := f.Eval(needed)
			if v.Failed() {
				return v
			}
			values = append(values, v.CEL())
		}
		return runtime.FromCEL(input.Get(cellib.ScopeOf(f), values))
	}, needs...)
	if input.IsName {
		c.cel.Name(node)
	}
	c.variables[name], c.inputs[node] = node, input
	return node, nil
}

// required returns the node of a definition that the engine itself reads.
func (c *compiler) required(name string, when cellib.Occasion, want ...*types.Type) *runtime.Node {
	d, err := c.lookup(valueSpace, name, lang.Span{})
	if d == nil || err != nil {
		return nil
	}
	at := d.node
	if d.is("define") {
		at = d.args[0]
	}
	return d.lower(d.asValue(), at, when, want...)
}
