package compiler

import (
	"slices"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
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
			Name: "secret", Usage: "(secret NAME \"REGEX\")", Space: "secret", least: 1, most: 1, compile: compileSecret,
			Doc: "Masks what the regular expression matches, or its first group, before anything is stored or shown.",
		})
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

func compileSecret(d *definition) any {
	regex := knownAs(d, d.args[0], "")
	if _, err := pattern.Compile(regex); err != nil {
		d.reject(d.args[0].Span, "bad-regex", "%v", err)
	}
	return secrets.Pattern{Name: d.Name, Regex: regex}
}

func (c *compiler) linkSecrets() *secrets.Masker {
	patterns := valuesOf[secrets.Pattern](c)
	if c.cache.masker == nil || !slices.Equal(patterns, c.cache.secrets) {
		masker, err := secrets.New(patterns)
		if err != nil {
			_ = c.report(lang.Errorf(lang.Span{}, "bad-regex", "%v", err))
		}
		c.cache.secrets, c.cache.masker = patterns, masker
	}
	return c.cache.masker
}
