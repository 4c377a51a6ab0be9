package compiler

import (
	"slices"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// This file finds the comparisons that can never hold, since one side takes few values and the other is
// none of them. It runs last: any file may add a profile or a source, or widen a feature.

// A comparison is BDSL's test of whether a node is equal to a word that is written out.
type comparison struct {
	subject, word *lang.Node
	node          *runtime.Node
}

// noteEquality is told of each (= x y) that is evaluated.
func (e *evaluator) noteEquality(written []*lang.Node, values partial.List) {
	for i, subject := range written {
		word := written[1-i]
		if word.Head() == "quote" {
			word = word.Items[1]
		} else if word.Kind != lang.String {
			continue
		}
		if node, ok := values[i].(*runtime.Node); ok {
			e.comparisons = append(e.comparisons, comparison{subject, word, node})
		}
	}
}

func (c *compiler) checkEnumerations() {
	// An earlier layer's rule must outlive a later one's edit of what it reads.
	wanted := func(at lang.Span) bool {
		return c.authorAt(at).layer == c.sources.Layer || len(c.authors) == 0
	}
	refuse := func(problem *lang.Diagnostic) {
		if problem != nil && wanted(problem.Span) {
			problem.Warning = c.sources.Lenient
			_ = c.report(problem)
		}
	}
	known := c.enumerations()
	for _, found := range known.Impossible(wanted) {
		if at, ok := c.spelling(found.Span, found.Word); ok && wanted(at) {
			refuse(found.Recheck(at))
		} else if found.Recheck == nil || found.Hopeless {
			refuse(found.Diagnostic)
		}
	}
	for _, compared := range c.evaluator.comparisons {
		refuse(known.Compared(compared.subject.Source(), compared.node, compared.word.Text, compared.word.Span))
	}
	for d, decision := range definitionsOf[*policy.Decision](c) {
		if written, chosen := d.options["action"], known.Of(decision.Action); written != nil && chosen != nil {
			actions := celgraph.Enumeration{Values: decision.Order}
			for _, action := range chosen.Values {
				at, _ := spellingIn(written, action)
				refuse(actions.Check("an action of "+d.Name, action, at))
			}
		}
	}
}

// enumerations returns all that is declared to take few values.
func (c *compiler) enumerations() *celgraph.Enumerations {
	known := &celgraph.Enumerations{Compiler: c.cel, Nodes: map[*runtime.Node]*celgraph.Enumeration{}, Fields: map[*cellib.Field]*celgraph.Enumeration{}}
	// A definition that has failed still has its name, or its one error would lead to more.
	names := func(form string) *celgraph.Enumeration {
		e := &celgraph.Enumeration{}
		for _, d := range slices.Concat(c.definitions, c.ignored) {
			if d.is(form) {
				e.Values = append(e.Values, d.Name)
			}
		}
		return e
	}
	profiles := names("profile")
	for _, file := range c.settings {
		if !slices.Contains(profiles.Values, file.profile) {
			profiles.Values = append(profiles.Values, file.profile)
		}
	}
	known.Nodes[c.variables["profile"]] = profiles
	known.Nodes[c.variables["taint.sources"]] = names("taint-source")
	flow := cellib.ObjectOf(cellib.FlowType)
	known.Fields[flow.Field("source")], known.Fields[flow.Field("sink")] = names("taint-source"), names("taint-sink")
	for _, object := range cellib.Objects() {
		for i, field := range object.Fields {
			if field.OneOf != nil {
				known.Fields[&object.Fields[i]] = &celgraph.Enumeration{Values: field.OneOf}
			}
		}
	}
	for _, dial := range c.Policy.Dials {
		if dial.OneOf != nil {
			known.Nodes[dial.Node] = &celgraph.Enumeration{Values: dial.OneOf}
		}
	}
	for _, f := range c.Policy.Features {
		e := &celgraph.Enumeration{Values: f.Values, Tests: map[string][]*runtime.Node{}}
		for _, when := range f.Cases {
			if value := f.Values[when.Value]; when.When != nil {
				e.Tests[value] = append(e.Tests[value], when.When)
			}
		}
		known.Nodes[f.Node] = e
	}
	for _, decision := range c.Policy.Decisions {
		known.Nodes[decision.Best] = &celgraph.Enumeration{Values: decision.Order}
	}
	return known
}

// spelling returns where a word is written in the definition that is named at a place.
func (c *compiler) spelling(name lang.Span, word string) (lang.Span, bool) {
	if d := c.spelt(name.Source(), name); word != "" && d != nil {
		for _, part := range append([]*definition{d}, d.extensions...) {
			if at, ok := spellingIn(part.node, word); ok {
				return at, true
			}
		}
	}
	return name, false
}

// spellingIn returns where a word is written in an expression, or else the whole expression.
func spellingIn(n *lang.Node, word string) (at lang.Span, found bool) {
	at = n.Span
	walk(n, func(part *lang.Node) {
		if part.Head() == "quote" && len(part.Items) == 2 {
			part = part.Items[1]
		} else if part.Kind != lang.String {
			return
		}
		if !found && part.Text == word {
			at, found = part.Span, true
		}
	})
	return at, found
}
