package compiler

import (
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// flowsInput is the one input that is made from the policy's own sinks.
const flowsInput = "taint.flows"

func taintForms() []Form {
	return []Form{
		{
			Name: "taint-source", Usage: "(taint-source NAME :when `CEL`)", Space: "taint-source", compile: compileSource,
			Doc: "Marks the distinctive values in a result as untrusted, unless the user wrote them.",
			Options: []Option{
				{Name: "when", Doc: "At each result: whether it is this source's.", Required: true},
				{Name: "text", Doc: "The part of the result that taints, as a string or a list; by default all of it."},
				{Name: "phrases", Doc: "Whether to remember its words as well, for sinks that look for phrases."},
				{Name: "passages", Doc: "Whether to remember its words in order, for taint.passages."},
				{Name: "origin", Doc: "A short name for where the result came from, which its flows and passages carry."},
			},
		},
		{
			Name: "taint-sink", Usage: "(taint-sink NAME :when `CEL` :target `CEL` :except LIST)", Space: "taint-sink", compile: compileSink,
			Doc: "Watches where a call sends things. A tainted value in its target appears in taint.flows.",
			Options: []Option{
				{Name: "when", Doc: "At each call: whether it is this sink's.", Required: true},
				{Name: "target", Doc: "What to look for taint in, as a string or a list.", Required: true},
				{Name: "except", Doc: "A list of targets, or of values in them, that are always fine."},
				{Name: "phrases", Doc: "Whether to look for each whole target as a phrase, as well as the values in it."},
			},
		},
	}
}

func compileSource(d *definition) any {
	return &policy.TaintSource{
		Named:    d.Named,
		When:     d.condition(d.options["when"], cellib.AtResult),
		Text:     d.expression(d.options["text"], cellib.AtResult, cellib.StringsType, runtime.TextType),
		Origin:   d.expression(d.options["origin"], cellib.AtResult, runtime.TextType),
		Phrases:  knownAs(d, d.options["phrases"], false),
		Passages: knownAs(d, d.options["passages"], false),
	}
}

func compileSink(d *definition) any {
	return &policy.TaintSink{
		Named:   d.Named,
		When:    d.condition(d.options["when"], cellib.AtCall),
		Target:  d.expression(d.options["target"], cellib.AtCall, cellib.StringsType, runtime.TextType),
		Except:  d.expression(d.options["except"], cellib.AtCall, cellib.StringsType),
		Phrases: knownAs(d, d.options["phrases"], false),
	}
}

// flows returns the node of taint.flows.
func (c *compiler) flows(at lang.Span) (*runtime.Node, error) {
	var sinks []*policy.TaintSink
	for _, d := range c.definitions {
		if !d.is("taint-sink") {
			continue
		}
		v, err := c.force(d, at)
		if err != nil {
			return nil, err
		}
		sinks = append(sinks, v.(*policy.TaintSink))
	}
	c.variables[flowsInput] = policy.FlowsNode(c.graph, flowsInput, sinks)
	return c.variables[flowsInput], nil
}
