package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// review fills in the reply to a result.
func (t *turn) review() {
	results := t.policy.Results
	t.maskResult()
	if t.event.Exceeded != "" {
		t.reply.Output = Withhold(nil, t.event.Exceeded)
		return
	}
	for _, rule := range results.Rules {
		if err := t.applyToResult(rule); err != nil {
			// No verdict hangs on it, so the next rule gets its turn.
			t.reply.Reason = cmp.Or(t.reply.Reason, t.sentence("Result rule "+rule.Name+" was skipped: "+err.Error()+"."))
		}
		if t.reply.Failure != "" {
			break
		}
	}
	if advice := results.Advice[t.reply.Failure]; advice != nil && t.reply.Advice == "" {
		t.reply.Advice = t.sentence(t.frame.Eval(advice).Text())
	}
	t.reply.Judges = t.judgesHeard()
}

// applyToResult sets the reply's class, and its advice if it has none yet, when the rule matches.
func (t *turn) applyToResult(rule *policy.ResultRule) error {
	if when := t.frame.Eval(rule.When); !when.True() {
		return failure(when)
	}
	if rule.Failure != nil {
		class := t.frame.Eval(rule.Failure)
		if class.Failed() {
			return class.Fault()
		} else if !slices.Contains(t.policy.Results.Classes, class.Text()) {
			return fmt.Errorf("%q is not one of failure-classes", class.Text())
		}
		t.reply.Failure = class.Text()
	}
	if rule.Advice == nil || t.reply.Advice != "" {
		return nil
	}
	advice := t.frame.Eval(rule.Advice)
	t.reply.Advice = t.sentence(advice.Text())
	return failure(advice)
}
