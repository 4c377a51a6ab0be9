package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Whose evidence is set aside.
const (
	ownAnswers   = "your"
	fleetAnswers = "the fleet's"
)

// A lack is why some evidence is set aside.
type lack struct{ whose, why string }

// setAside reports whether a sum was recorded under a feature value, or with an outcome, that the policy lacks, and if so notes it.
// The tallies keep it, so it counts again under a policy that has the value.
func (m *model) setAside(s sum, whose string) bool {
	why := m.misfit(s)
	if why != "" {
		key := lack{whose, why}
		put(&m.aside, key, m.aside[key]+s.Total())
	}
	return why != ""
}

func (m *model) misfit(s sum) string { return misfit(m.policy, m.Belief, s.context) }

// Misfit reports whether a policy sets aside a tally for its belief b.
func Misfit(policy *policy.Policy, b *policy.Belief, tally Tally) bool {
	return misfit(policy, b, wire.FeaturesOf(tally.Context)) != ""
}

func misfit(compiled *policy.Policy, b *policy.Belief, context wire.Features) string {
	idle := context.Get(idleFeatures)
	for _, f := range context {
		if why := lacks(compiled, b, f.Name, f.Value, idle); why != "" {
			return why
		}
	}
	return b.Refuses(context.Get(outcomeMark), context.Get(amountMark) != "")
}

// idleFeatures lists, in a tally's context, the user's features that said nothing of it: they had their else
// value, or did not inform its belief. So a feature can be tried and removed, and cost only the answers that it was about.
const idleFeatures = "(idle)"

func noteIdle(compiled *policy.Policy, b *policy.Belief, context map[string]string) {
	var idle []string
	for _, f := range compiled.Features {
		if value, recorded := context[f.Name]; recorded && !f.Shipped() && (value == f.Values[f.Else] || policy.Find(b.Features, f.Name) == nil) {
			idle = append(idle, f.Name)
		}
	}
	if idle != nil {
		context[idleFeatures] = strings.Join(idle, " ")
	}
}

func lacks(compiled *policy.Policy, b *policy.Belief, feature, value, idle string) string {
	switch feature {
	case byRule, byShape, idleFeatures, outcomeMark, amountMark, dateMark:
		return ""
	}
	why := compiled.Lacks(b, feature, value)
	if why != "" && policy.Find(b.Features, feature) == nil && slices.Contains(strings.Fields(idle), feature) {
		return ""
	}
	return why
}

// Rows come from other people too, so there is no end to what they may name.
const (
	maxWarnings      = 20
	maxWarningLength = 300
)

// SetAside returns warnings about the learned and pooled evidence that the policy in force cannot count.
func (e *Engine) SetAside() []string {
	const noticeable = 1e-6 // what has been withdrawn leaves rounding errors
	var warnings []string
	for _, m := range e.live.Load().models {
		m.mu.Lock()
		for lack, weight := range m.aside {
			if weight > noticeable {
				text := fmt.Sprintf("some of %s evidence for %s is set aside, since %s; it counts again once that is back", lack.whose, m.Name, lack.why)
				warnings = append(warnings, safetext.Line(safetext.Cut(text, maxWarningLength)))
			}
		}
		m.mu.Unlock()
	}
	slices.Sort(warnings)
	slices.Reverse(warnings) // the user's own first
	return warnings[:min(len(warnings), maxWarnings)]
}

// warnOfAside passes on each warning that is new. The caller holds e.learning.
func (e *Engine) warnOfAside() {
	if e.options.Warn == nil {
		return
	}
	warnings := e.SetAside()
	for _, warning := range warnings {
		if !slices.Contains(e.warned, warning) {
			e.options.Warn(warning)
		}
	}
	e.warned = warnings
}
