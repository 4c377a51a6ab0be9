package compiler

import (
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// This file compiles a layer as a [policy.Bound]. Two layers are. Nobody may weaken the managed one,
// so it is compiled without those above it. An untrusted one may weaken nobody, so they are compiled without it.

// The codes of the warnings about what has no effect.
const (
	Managed   = "managed"   // on a managed rule
	Untrusted = "untrusted" // until its folder is trusted
)

// compileBound compiles the top layer of sources as a bound.
func compileBound(sources Sources, options Options) (*policy.Bound, *Analysis) {
	c := newCompiler(sources, options)
	c.bound = &policy.Bound{Policy: c.Policy, Layer: sources.Layer, Dir: sources.Dir, Untrusted: sources.Untrusted}
	c.compile()
	var conditions []*runtime.Node
	for _, decision := range c.Policy.Decisions {
		decision.Features = nil
		for _, rule := range decision.Rules {
			conditions = append(conditions, rule.When)
		}
	}
	reached := c.reachable(conditions)
	c.bound.Reads = slices.DeleteFunc(slices.Clone(c.Policy.Dials), func(dial *policy.Dial) bool { return !reached[dial.Node.ID] })
	return c.bound, c.Analysis
}

// wanted reports whether d is evaluated even if nothing needs it.
func (c *compiler) wanted(d *definition) bool {
	switch {
	case d.is("test"):
		// A layer's tests are about the policy as that layer leaves it, and a pack's about the pack alone.
		return d.Layer == c.sources.Layer && d.Pack == c.options.TestsOf && (c.bound == nil || c.untrusted(d.Layer) && c.options.Base == nil)
	case c.bound == nil:
		return true
	case d.is("rule"):
		return d.Layer == c.bound.Layer
	}
	return !c.untrusted(d.Layer)
}

// confineRules leaves a bound's decisions nothing but its own rules, and takes those out of the policy that it bounds.
func (c *compiler) confineRules() {
	for _, decision := range valuesOf[*policy.Decision](c) {
		decision.Rules = slices.DeleteFunc(decision.Rules, func(rule *policy.Rule) bool {
			if c.bound != nil {
				return rule.Layer != c.bound.Layer
			}
			return rule.Layer == policy.Managed && decision.Strictness(rule.Action) > 0
		})
		if c.bound != nil {
			decision.Action = c.graph.Const(runtime.SymbolType, runtime.Text(decision.Order[0]))
			decision.Actions, decision.Cause, decision.Reason = nil, nil, nil
		}
	}
}

// managedBound returns the bound of the managed layer among sources: nil if there is none, or if it stops nothing.
func managedBound(sources *Sources, options Options) (*policy.Bound, lang.Diagnostics) {
	if options.Base != nil {
		return options.Base.Managed, nil
	}
	for sources != nil && sources.Layer != policy.Managed {
		sources = sources.Below
	}
	if sources == nil || len(sources.Files) == 0 {
		return nil, nil
	}
	kept := &options.Cache.managed
	if kept.sources.Dir != sources.Dir || kept.sources.Untrusted != sources.Untrusted || kept.sources.Lenient != sources.Lenient ||
		kept.options != options || !SameFiles(kept.sources.Files, sources.Files) {
		bound, analysis := compileBound(*sources, options)
		*kept = keptBound{sources: *sources, options: options}
		if analysis.Diagnostics.Failed() {
			kept.problems = analysis.Diagnostics
		} else if slices.ContainsFunc(bound.Rules, stops) {
			kept.bound = bound
		}
	}
	return kept.bound, kept.problems
}

type keptBound struct {
	sources  Sources
	options  Options
	bound    *policy.Bound
	problems lang.Diagnostics
}

func stops(rule *policy.Rule) bool { return rule.Decision.Strictness(rule.Action) > 0 && !rule.IsOff() }

// binding reports whether d is a managed rule that no later layer can weaken.
func (c *compiler) binding(d *definition) bool {
	if d == nil || d.Layer != policy.Managed || c.Policy.Managed == nil {
		return false
	}
	rule := policy.Find(c.Policy.Managed.Rules, d.Name)
	return rule != nil && stops(rule)
}

// checkManaged says which of a later layer's definitions cannot do what they set out to.
func (c *compiler) checkManaged() {
	bound := c.Policy.Managed
	if bound == nil {
		return
	}
	for d := range definitionsOf[*policy.Rule](c) {
		if d.Layer <= policy.Managed {
			continue
		}
		if c.binding(d.replaced) {
			c.warn(d.Place, Managed, "%s is a managed rule (%v), which cannot be redefined and stays in force", d.Name, d.replaced.Place)
		}
		for _, name := range several(d.options["overrides"]) {
			if other := c.find("rule", name.Text, name.Span); c.binding(other) {
				c.warn(name.Span, Managed, "%s is a managed rule (%v), which cannot be overridden and stays in force", other.Name, other.Place)
			}
		}
	}
	for _, dial := range bound.Reads {
		if own := policy.Find(c.Policy.Dials, dial.Name); own != nil && own.Layer > policy.Managed {
			v, err := dial.Value(own.Plain(own.Default))
			if err != nil || dial.Plain(v) != dial.Plain(dial.Default) && !dial.Tightens(dial.Default, v) {
				c.warn(own.Place, "managed-dial", "managed rules keep %s at %v, since only a stricter value reaches them", dial.Name, dial.Plain(bound.DefaultProfile.Dials[dial.Index]))
			}
		}
	}
}

func (c *compiler) untrusted(layer policy.Layer) bool {
	return layer == policy.Project && c.sources.Untrusted
}

// outOfTime reports whether d comes too late to be compiled, and says so once.
func (c *compiler) outOfTime(d *definition) bool {
	if !c.late && c.untrusted(d.Layer) && !c.options.Deadline.IsZero() && time.Now().After(c.options.Deadline) {
		c.late = true
		d.reject(d.Place, "limit", "this folder takes too long to compile for one that is not trusted")
	}
	return c.late && c.untrusted(d.Layer)
}

// layUntrusted keeps a rule that stops calls, and what such a rule may be made of, under names that only its own layer sees.
func (c *compiler) layUntrusted(d *definition) {
	key := privateName{author{layer: d.Layer}, qualifiedName{d.form.Space, d.Name}}
	if earlier := c.private[key]; earlier != nil {
		if !earlier.author().before(d.author()) {
			_ = c.report(duplicate(d, earlier))
			return
		}
		d.replaced = earlier
		c.definitions = slices.DeleteFunc(c.definitions, func(other *definition) bool { return other == earlier })
	}
	d.private, d.deliberate = true, d.replaced != nil
	if d.form.Space != "" {
		c.private[key] = d
	}
	delete(d.options, "informs")
	then := d.options["then"]
	if slices.Contains([]string{"define", "fragment", "dial", "feature", "test"}, d.form.Name) || d.is("rule") && (then == nil || then.Text != wire.Proceed) || c.fillsPack(d) {
		c.definitions = append(c.definitions, d)
	} else {
		d.started, d.failed = true, true // and so is whatever reads it
		c.ignored = append(c.ignored, d)
	}
}

// checkUntrusted warns of all in an untrusted layer that takes no part in its rules.
func (c *compiler) checkUntrusted() {
	const hint = "until this folder is trusted: it may only add ask and block rules; see bdsl trust"
	for _, d := range slices.Concat(c.definitions, c.ignored) {
		switch {
		case !c.untrusted(d.Layer), d.is("test"):
		case !d.started || slices.Contains(c.ignored, d) || d.is("rule") && d.failed && slices.ContainsFunc(c.ignored, d.reaches):
			c.warn(d.Place, Untrusted, "%s %s is ignored %s", d.form.Name, d.Name, hint)
		case d.is("rule"):
			for _, name := range several(d.options["overrides"]) {
				if other := c.find("rule", name.Text, name.Span); other != nil && other.Layer != d.Layer {
					c.warn(name.Span, Untrusted, "overriding %s is ignored %s", other.Name, hint)
				}
			}
		}
	}
}
