package compiler

import (
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// These stand for their namesakes in package policy, until every caller imports that.
type (
	Action      = policy.Action
	Belief      = policy.Belief
	Case        = policy.Case
	Classifier  = policy.Classifier
	Counter     = policy.Counter
	Decision    = policy.Decision
	Dial        = policy.Dial
	Feature     = policy.Feature
	Field       = policy.Field
	Hearing     = policy.Hearing
	Influence   = policy.Influence
	Judge       = policy.Judge
	Judges      = policy.Judges
	Lesson      = policy.Lesson
	Named       = policy.Named
	Policy      = policy.Policy
	Posterior   = policy.Posterior
	Prior       = policy.Prior
	Profile     = policy.Profile
	Reliability = policy.Reliability
	ResultRule  = policy.ResultRule
	Results     = policy.Results
	Routing     = policy.Routing
	Rule        = policy.Rule
	Signal      = policy.Signal
	Step        = policy.Step
	TaintSink   = policy.TaintSink
	TaintSource = policy.TaintSource
	Test        = policy.Test
	Trained     = policy.Trained
	Unknown     = policy.Unknown
	Want        = policy.Want
)

// Stop is [policy.Stop].
const Stop = policy.Stop

// Find is [policy.Find].
func Find[T any, P interface {
	*T
	policy.Item
}](items []P, name string) P {
	return policy.Find(items, name)
}

// Names is [policy.Names].
func Names[P policy.Item](items []P) []string { return policy.Names(items) }

// Texts is [policy.Texts].
func Texts(f *runtime.Frame, node *runtime.Node, at lang.Span) ([]string, runtime.Value) {
	return policy.Texts(f, node, at)
}
