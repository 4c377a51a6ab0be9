package compiler

import (
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// sessionForms say what a session remembers, and what it must not.
func sessionForms() []Form {
	return append(taintForms(),
		Form{
			Name: "counter", Usage: "(counter NAME :add `CEL` :reset `CEL`)", Space: "counter", compile: compileCounter,
			Doc: "Counts results in each session. CEL reads it as counters['NAME'].",
			Options: []Option{
				{Name: "add", Doc: "At each result: whether to add one, or how much to add.", Required: true},
				{Name: "reset", Doc: "At each result: whether to start again from 0, before adding."},
			},
		},
		secretForm())
}

// compileCounter leaves the counter's expressions to linkSession: they may read the counter itself.
func compileCounter(d *definition) any {
	counter := &policy.Counter{Named: d.Named}
	counter.AddNode(d.compiler.graph)
	return counter
}

func (c *compiler) linkSession() {
	p := c.Policy
	p.Counters, p.Sources = valuesOf[*policy.Counter](c), valuesOf[*policy.TaintSource](c)
	for d, counter := range definitionsOf[*policy.Counter](c) {
		counter.Add = d.expression(d.options["add"], cellib.AtResult, types.BoolType, runtime.NumberType)
		counter.Reset = d.condition(d.options["reset"], cellib.AtResult)
	}
	for _, sink := range valuesOf[*policy.TaintSink](c) {
		p.Sinks = append(p.Sinks, sink.Named)
	}
	p.Flows, _ = c.input(flowsInput, lang.Span{})
	p.CallIdentity = c.required(cellib.CallIdentity, cellib.AtCall)
	p.CallChanges = c.required(cellib.CallChanges, cellib.AtResult, types.BoolType)
	p.CallMayChange = c.required(cellib.CallMayChange, cellib.AtResult, types.BoolType)
	p.ResultIdentity = c.required(cellib.ResultIdentity, cellib.AtResult)
}
