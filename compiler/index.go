package compiler

import (
	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// An Analysis is all that the compiler found out about a policy, for editors.
type Analysis struct {
	Policy      *policy.Policy // incomplete, and not to be run, if there are errors
	Diagnostics lang.Diagnostics
	Files       []*lang.File // the shipped ones first
	Definitions []*Definition
	References  []Reference
}

// A Definition is a top-level form that is in force.
type Definition struct {
	policy.Named
	Space      string
	Node       *lang.Node
	Replaces   lang.Span // the name of the earlier layer's definition that it replaces, if any
	ExtendedBy []policy.Named
	Type       string // "" if it has none, or failed
	Value      any    // a *policy.Dial, *policy.Rule and so on, or the value of a define; nil if it failed
}

// A Reference is a use of a definition's name. Inside CEL the name may be spelt with _ for -.
type Reference struct {
	lang.Span
	Space, Name string
}

func (c *compiler) refer(d *definition, at lang.Span) {
	d.used = true
	// A name that a macro adds stands at the macro's bracket, where there is nothing to rename.
	if r := (Reference{at, d.space(), d.Name}); at.File != nil && at.Source() != "(" && !c.referred[r] {
		c.referred[r] = true
		c.References = append(c.References, r)
	}
}

func (c *compiler) index() {
	for _, d := range c.definitions {
		entry := &Definition{Named: d.Named, Space: d.space(), Node: d.node}
		for _, e := range d.extensions {
			entry.ExtendedBy = append(entry.ExtendedBy, e.Named)
		}
		if d.replaced != nil {
			entry.Replaces = d.replaced.Place
		}
		if d.started && !d.failed {
			entry.Value, entry.Type = d.value, d.typeName()
		}
		c.Definitions = append(c.Definitions, entry)
	}
}

func (d *definition) typeName() string {
	if d.form.Space != ValueSpace {
		return ""
	}
	switch v := d.asValue().(type) {
	case *celgraph.Fragment:
		return v.String()
	case *runtime.Node:
		return v.Type.String()
	default:
		return partial.Describe(v)
	}
}
