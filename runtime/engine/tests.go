package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// testGovernor is where a policy's tests imagine the daemon to be.
var testGovernor = Governor{PolicyDir: "/home/dev/.config/bdsl", ManagedDir: "/srv/company/bdsl", StateDir: "/home/dev/.local/state/bdsl", Address: "127.0.0.1:8787"}

// RunTests runs a policy's test forms, and returns a diagnostic for each that fails.
// They see only the trained counts, so that nothing learned can hold up a reload.
func RunTests(policy *policy.Policy) lang.Diagnostics {
	var failures lang.Diagnostics
	var e *Engine
	for i, test := range policy.Tests {
		// Fitting beliefs is the dear part, so tests share an engine until one teaches it something.
		if e == nil || len(e.notebook.byKey) > 0 {
			e = New(policy, Options{Governor: testGovernor, Offline: true, Repeatable: true})
		}
		if failure := e.test(test, fmt.Sprint("test ", i)); failure != nil {
			failures = append(failures, failure)
		}
	}
	return failures
}

func (e *Engine) test(test *policy.Test, session string) *lang.Diagnostic {
	var reply wire.Reply
	decision := e.Policy().ToolCall
	for _, step := range test.Steps {
		var err error
		if step.Want != nil {
			err = compare(step.Want, &reply, decision)
		} else {
			step.Event.Session = session
			decision = cmp.Or(policy.Find(e.Policy().Decisions, step.Event.Decision), e.Policy().ToolCall)
			reply, err = e.Handle(&step.Event)
		}
		if err != nil {
			return lang.Errorf(step.Place, "test-failed", "test %q: %v", test.Name, err)
		}
	}
	return nil
}

func compare(want *policy.Want, got *wire.Reply, d *policy.Decision) error {
	if want.Action != "" && want.Action != got.Action && (want.Action != policy.Stop || d.Strictness(got.Action) < 1) {
		return fmt.Errorf("want %s, got %s", want.Action, describe(got))
	}
	words := map[string]string{"cause": got.Cause, "rule": got.Rule, "failure": got.Failure, "model": got.Model}
	if got.Rule != "" && want.Fields["cause"] == wire.CauseRule {
		words["cause"] = wire.CauseRule // even if the rule said proceed
	}
	texts := map[string]string{"reason": got.Reason, "saves": strings.Join(got.Save, "\n"), "advice": got.Advice, "output": cellib.Flatten(got.Output)}
	for _, field := range slices.Sorted(maps.Keys(want.Fields)) {
		wanted := want.Fields[field]
		if text, isText := texts[field]; isText && !strings.Contains(text, wanted) {
			return fmt.Errorf("want the %s to hold %q, got %q", field, wanted, text)
		} else if !isText && words[field] != wanted {
			return fmt.Errorf("want %s %s, got %q: %s", field, wanted, words[field], describe(got))
		}
	}
	for _, f := range wire.FeaturesOf(want.Features) {
		if value := got.Features.Get(f.Name); value != f.Value {
			return fmt.Errorf("want feature %s to be %s, got %q", f.Name, f.Value, value)
		}
	}
	return nil
}

func describe(reply *wire.Reply) string {
	switch {
	case reply.Action == "":
		return "no verdict"
	case reply.Rule != "":
		return fmt.Sprintf("%s by rule %s", reply.Action, reply.Rule)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", reply.Action, reply.Cause, reply.Reason), ": ")
}
