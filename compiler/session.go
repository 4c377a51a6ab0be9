package compiler

import (
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/stdlib/consent"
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
		Form{
			Name: "memory", Usage: "(memory NAME :set `CEL` :when `CEL`)", Space: "memory", compile: compileMemory,
			Doc: "Keeps a text in each session, at first ''. CEL reads it as memories['NAME'].",
			Options: []Option{
				{Name: "set", Doc: "At each result: the text to keep.", Required: true},
				{Name: "when", Doc: "At each result: whether to set it. By default, always."},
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

func compileMemory(d *definition) any {
	memory := &policy.Memory{Named: d.Named}
	memory.AddNode(d.compiler.graph)
	return memory
}

func (c *compiler) linkSession() {
	p := c.Policy
	p.Counters, p.Sources = valuesOf[*policy.Counter](c), valuesOf[*policy.TaintSource](c)
	for d, counter := range definitionsOf[*policy.Counter](c) {
		counter.Add = d.expression(d.options["add"], cellib.AtResult, types.BoolType, runtime.NumberType)
		counter.Reset = d.condition(d.options["reset"], cellib.AtResult)
	}
	p.Memories = valuesOf[*policy.Memory](c)
	for d, memory := range definitionsOf[*policy.Memory](c) {
		memory.Set = d.expression(d.options["set"], cellib.AtResult, runtime.TextType)
		memory.When = d.condition(d.options["when"], cellib.AtResult)
	}
	for _, sink := range valuesOf[*policy.TaintSink](c) {
		p.Sinks = append(p.Sinks, sink.Named)
	}
	var err error
	if p.Grammar, err = consent.NewGrammar(c.requiredTable); err != nil {
		_ = c.report(lang.Errorf(lang.Span{}, "bad-table", "%v", err))
	}
	p.Waived = c.required("waived-bans", cellib.AtResult, cellib.BansType)
	p.Flows, _ = c.input(flowsInput, lang.Span{})
	p.CallIdentity = c.required(cellib.CallIdentity, cellib.AtCall)
	root, _ := c.input("call.root", lang.Span{})
	p.Likeness = policy.Likeness{
		Root: root, Dir: c.required("call.dir", cellib.AtCall), Kind: c.required("call.kind", cellib.AtCall), Target: c.required("call.target", cellib.AtCall),
		Paths: c.required("call.paths", cellib.AtCall), Context: c.required("call.context", cellib.AtCall), Active: c.required("active-commands", cellib.AtCall),
	}
	p.CallChanges = c.required(cellib.CallChanges, cellib.AtResult, types.BoolType)
	p.CallMayChange = c.required(cellib.CallMayChange, cellib.AtResult, types.BoolType)
	p.ResultIdentity = c.required(cellib.ResultIdentity, cellib.AtResult)
	p.ResultLikeness = c.required(cellib.ResultLikeness, cellib.AtResult)
	p.ResultWaits = c.required(cellib.ResultWaits, cellib.AtResult, types.BoolType)
	p.ResultFailure = c.required(cellib.ResultFailure, cellib.AtResult, types.StringType)
	p.CallFamily = c.required(cellib.CallFamily, cellib.AtCall)
}
