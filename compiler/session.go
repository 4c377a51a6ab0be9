package compiler

import (
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// A Counter is a whole number that each session keeps, updated at each result.
type Counter struct {
	Named
	Add   *runtime.Node // a boolean or a number
	Reset *runtime.Node // may be nil

	node *runtime.Node
	from *definition
}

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
	node := d.compiler.graph.Add("counter "+d.Name, types.IntType, func(f *runtime.Frame) runtime.Value {
		return runtime.FromCEL(types.Int(cellib.ScopeOf(f).Session.Counters[d.Name]))
	})
	return &Counter{Named: d.Named, node: node, from: d}
}

func (c *Counter) variable() *runtime.Node { return c.node }

func (c *compiler) linkSession() {
	p := c.Policy
	p.Counters, p.Sources = valuesOf[*Counter](c), valuesOf[*TaintSource](c)
	for _, counter := range p.Counters {
		d := counter.from
		counter.Add = d.expression(d.options["add"], cellib.AtResult, types.BoolType, runtime.NumberType)
		counter.Reset, counter.from = d.condition(d.options["reset"], cellib.AtResult), nil
	}
	for _, sink := range valuesOf[*taintSink](c) {
		p.Sinks = append(p.Sinks, sink.Named)
	}
	p.Flows, _ = c.input(flowsInput, lang.Span{})
	p.CallIdentity = c.required(cellib.CallIdentity, cellib.AtCall)
	p.CallChanges = c.required(cellib.CallChanges, cellib.AtResult, types.BoolType)
	p.CallMayChange = c.required(cellib.CallMayChange, cellib.AtResult, types.BoolType)
	p.ResultIdentity = c.required(cellib.ResultIdentity, cellib.AtResult)
}
