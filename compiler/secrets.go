package compiler

import (
	"slices"

	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
)

func secretForm() Form {
	return Form{
		Name: "secret", Usage: "(secret NAME \"REGEX\")", Space: "secret", least: 1, most: 1, compile: compileSecret,
		Doc: "Masks what the regular expression matches, or its first group, before anything is stored or shown.",
		Options: []Option{
			{Name: "in", Doc: "What it is matched against: text, by default, or commands, as they are parsed."},
			{Name: "when", Doc: "Makes it apply only to results, and to those for which this holds."},
		},
	}
}

func compileSecret(d *definition) any {
	s := policy.Secret{Pattern: secrets.Pattern{Name: d.Name, Regex: knownAs(d, d.args[0], "")}}
	if _, err := pattern.Compile(s.Regex); err != nil {
		d.reject(d.args[0].Span, "bad-regex", "%v", err)
	}
	in, when := d.options["in"], d.options["when"]
	if in != nil && d.oneOf(in, "text", "commands") == "commands" {
		s.Scope = secrets.Commands
	}
	if when != nil {
		if s.Scope == secrets.Commands {
			d.reject(when.Span, "bad-option", ":when chooses results, so it cannot go with :in commands")
		}
		s.Scope, s.When = secrets.ChosenResults, d.condition(when, cellib.AtResult)
	}
	return s
}

func (c *compiler) linkSecrets() {
	p := c.Policy
	p.CallCommand = c.required("call.command", cellib.AtCall, runtime.TextType)
	p.Private = c.required("keep-private", cellib.AtCall, runtime.BoolType)
	p.CallCommands = c.required("call.commands", cellib.AtCall)
	var patterns []secrets.Pattern
	for _, s := range valuesOf[policy.Secret](c) {
		patterns = append(patterns, s.Pattern)
		if s.When != nil {
			p.Results.Secrets = append(p.Results.Secrets, s)
		}
	}
	if c.cache.masker == nil || !slices.Equal(patterns, c.cache.secrets) {
		masker, err := secrets.New(patterns)
		if err != nil {
			_ = c.report(lang.Errorf(lang.Span{}, "bad-regex", "%v", err))
		}
		c.cache.secrets, c.cache.masker = patterns, masker
	}
	p.Secrets = c.cache.masker
}
