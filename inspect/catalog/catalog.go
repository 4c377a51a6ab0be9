// Package catalog lists the public names of a policy, for bdsl rules and for the reference page alike.
package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// The kinds that are not simply a form's name.
const (
	Rule  = "rule"
	Table = "table"
	Dial  = "dial"
	value = "value"
)

// kindOrder is the order of the sections. Other kinds follow, by name.
var kindOrder = []string{Rule, Table, Dial, "profile", value, "fragment", "feature", "belief"}

// An Entry is one definition that is in force.
type Entry struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Layer string `json:"layer"`
	Pack  string `json:"pack,omitempty"`
	Doc   string `json:"doc,omitempty"`
	Place string `json:"place"`

	Action string `json:"action,omitempty"` // a rule's; "off" if it never matches
	Value  any    `json:"value,omitempty"`  // a table's items, a feature's values, or a dial's value in the default profile

	Untrusted  bool        `json:"untrusted,omitempty"`
	Replaces   string      `json:"replaces,omitempty"` // a place
	ExtendedBy []Extension `json:"extended_by,omitempty"`
	Source     string      `json:"source"`
}

// An Extension is an extend form.
type Extension struct {
	Layer string `json:"layer"`
	Place string `json:"place"`
}

// A Catalog is entries in order of kind, and then of name.
type Catalog []Entry

// Of returns what is in force under a project's analysis, given that of the layers below it. With no project, both are the same.
func Of(below, project *compiler.Analysis) Catalog {
	inForce := project
	if project.Policy.Untrusted != nil {
		inForce = below
	}
	var c Catalog
	for _, d := range inForce.Definitions {
		if d.Space != "" && !strings.HasPrefix(d.Space, compiler.PrivateSpace) && d.Space != "prior" {
			c = append(c, entryOf(d, inForce.Policy))
		}
	}
	c.addBound(project.Policy.Managed)
	c.addBound(project.Policy.Untrusted)
	rank := func(kind string) uint { return uint(slices.Index(kindOrder, kind)) } //nolint:gosec // -1 is meant to come last
	slices.SortStableFunc(c, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(rank(a.Kind), rank(b.Kind)), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return c
}

// addBound lists a bound's rules, which are in force even where another has their name.
func (c *Catalog) addBound(bound *policy.Bound) {
	if bound == nil {
		return
	}
	for _, rule := range bound.Rules {
		if !slices.ContainsFunc(*c, func(e Entry) bool { return e.Place == rule.Place.String() }) {
			forms := rule.Place.File.Forms
			form := forms[slices.IndexFunc(forms, func(n *lang.Node) bool { return rule.Place.Start < n.End })]
			entry := entryOf(&compiler.Definition{Named: rule.Named, Node: form, Value: rule}, bound.Policy)
			entry.Untrusted = bound.Untrusted
			*c = append(*c, entry)
		}
	}
}

func entryOf(d *compiler.Definition, p *policy.Policy) Entry {
	e := Entry{
		Name: d.Name, Kind: d.Node.Head(), Layer: d.Layer.String(), Pack: d.Pack, Doc: cmp.Or(d.Doc, d.Node.Comment()),
		Place: d.Place.String(), Replaces: d.Replaces.String(), Source: d.Node.Source(),
	}
	for _, extension := range d.ExtendedBy {
		e.ExtendedBy = append(e.ExtendedBy, Extension{extension.Layer.String(), extension.Place.String()})
	}
	switch v := d.Value.(type) {
	case *policy.Rule:
		e.Kind, e.Action = Rule, v.Action
		if v.Shadow {
			e.Action += " in shadow"
		}
		if v.IsOff() {
			e.Action = "off"
		}
	case *policy.Dial:
		e.Kind, e.Value = Dial, v.Plain(p.DefaultProfile.Dials[v.Index])
	case *policy.Feature:
		e.Value = v.Values
	case partial.List:
		items := []string{}
		for _, item := range v {
			text, isText := item.(string)
			if !isText {
				text = fmt.Sprint(item)
			}
			items = append(items, text)
		}
		e.Kind, e.Value = Table, items
	default:
		if e.Kind == "define" {
			e.Kind = value
		}
	}
	return e
}

// Only returns the entries of some kinds.
func (c Catalog) Only(kinds ...string) Catalog {
	return slices.DeleteFunc(slices.Clone(c), func(e Entry) bool { return !slices.Contains(kinds, e.Kind) })
}

// Named returns the entries that have a name, which may be spelt as in CEL. Different kinds can share one.
func (c Catalog) Named(name string) (Catalog, error) {
	var found Catalog
	var names []string
	for _, e := range c {
		if names = append(names, e.Name); e.Name == name || strings.ReplaceAll(e.Name, "-", "_") == name {
			found = append(found, e)
		}
	}
	if found == nil {
		return nil, lang.Errorf(lang.Span{}, "unknown-name", "no public name %q is in force", name).Suggest(name, names)
	}
	return found, nil
}

// gist is the one thing to know of an entry besides its doc.
func (e *Entry) gist() string {
	if values, isList := e.Value.([]string); isList && e.Kind != Table {
		return strings.Join(values, ", ")
	} else if e.Kind == Dial {
		return fmt.Sprint(e.Value)
	}
	return e.Action
}
