package policy

import (
	"slices"

	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// A Trace is what a decision's rules made of one event. Its frame must outlive it.
type Trace struct {
	Matches []Match // strictest first
	Decides Match   // its Rule is nil if the beliefs are to decide
	Weighs  bool    // whether any of Matches has risks
	Saves   bool    // whether any of Matches names files to save
	Shadows bool    // whether a rule in shadow bears on the event
	Err     error   // of the first rule that counts and could not be evaluated
}

// A Match is a rule whose condition held, or could not be evaluated.
type Match struct {
	*Rule
	Fault *runtime.Fault

	// Exception overrides it: wholly if it is Overridden, and otherwise for some commands.
	Exception  *Rule
	Overridden bool

	// Partial marks a rule that would let the call proceed, but does not name all of its commands.
	Partial bool

	// Saves marks a rule that does not count as long as its files can be saved.
	Saves bool

	// Risks are what a weighed rule puts at stake. It then decides nothing by itself.
	Risks []Risk

	part *part // the commands that it still holds of, if an exception took others away
}

// Match tries the rules at the given positions, and appends those that hold to matches.
// Unless it is to be thorough, it stops once nothing can change the verdict.
func (d *Decision) Match(f *runtime.Frame, among []int, thorough bool, matches []Match) (trace Trace) {
	for _, i := range among {
		v := d.Rules[i].try(f)
		if v.Failed() {
			v = d.Rules[i].Claim(v)
		} else if !v.True() {
			continue
		}
		m := Match{Rule: d.Rules[i], Fault: v.Fault()}
		if len(m.OverriddenBy) > 0 {
			m.applyExceptions(f)
		}
		trace.Saves = trace.Saves || m.UnlessSaved != nil
		trace.Shadows = trace.Shadows || m.Shadow || slices.ContainsFunc(m.OverriddenBy, func(r *Rule) bool { return r.Shadow })
		switch {
		case m.Overridden, m.dormant(f):
		case m.Fault != nil:
			// Reading an error as "no match" would let a missing field switch the rule off.
			if trace.Err == nil {
				trace.Err = ruleError{m.Name, m.Fault}
			}
		case m.UnlessSaved != nil && !cellib.ScopeOf(f).Unsaved:
			m.Saves = true
		case m.IsWeighed() && m.weigh(f):
			trace.Weighs = true
		case trace.Decides.Rule != nil, trace.Weighs && m.Action == wire.Proceed:
		case m.Action == wire.Proceed && !d.clears(f, m, among):
			m.Partial = true
		default:
			trace.Decides = m
		}
		matches = append(matches, m)
		if !thorough && trace.Decides.Rule != nil && d.Strictness(trace.Decides.Action) > d.Strictness(d.OnError) {
			break
		}
	}
	trace.Matches = matches
	return trace
}

// applyExceptions takes away the commands that overriding rules cover, and sees whether the rule holds of the rest.
func (m *Match) applyExceptions(f *runtime.Frame) {
	call := m.Decision.Script.of(f)
	var excused commandSet
	if excused, m.Exception = call.excusedFrom(m.Rule, surely); m.Exception != nil {
		m.part = call.stillHolds(m.Rule, excused)
		m.Overridden = m.part == nil
	}
}

// clears reports whether m, with the other rules that say proceed, covers every command of the call.
func (d *Decision) clears(f *runtime.Frame, m Match, among []int) bool {
	if d.Script == nil || m.CoversCall && m.Exception == nil {
		return true
	}
	call := d.Script.of(f)
	covered := call.coveredBy(m.Rule, surely)
	if covered.isEmpty() {
		return false
	}
	for _, i := range among {
		if other := d.Rules[i]; other != m.Rule && other.Action == wire.Proceed && !covered.isFull() {
			covered.add(call.coveredBy(other, surely))
		}
	}
	// What is left may be a cd or an ls, which a rule for whole calls lets through.
	return covered.isFull() || call.suppose(call.without(covered), func() bool {
		return slices.ContainsFunc(d.Rules, func(r *Rule) bool {
			return r.CoversCall && r.Action == wire.Proceed && !r.dormant(f) && len(r.OverriddenBy) == 0 && r.vouches(f)
		})
	})
}

// Reason returns the rule's reason. One that fails costs the verdict its wording, and nothing more.
func (m Match) Reason(f *runtime.Frame) (text string, computed bool) {
	text = m.Clauses[0].Wording
	m.within(f, func() {
		var about Risk
		if m.Risks != nil {
			about = m.Gravest()
		} else if about.clause = m.clause(f); about.clause.Reason != nil && about.clause.Found != nil {
			if found := cellib.Elements(f.Eval(about.clause.Found).Ref); len(found) > 0 {
				about.found = found[0]
			}
		}
		if text = about.clause.Wording; about.clause.Reason != nil {
			if reason := about.clause.Reason(f, about.found); reason != "" {
				text, computed = reason, true
			}
		}
	})
	return text, computed
}

// Found returns what made the rule hold: the elements that it ranges over, or else the commands that it names.
// Those that an exception covers are left out.
func (m Match) Found(f *runtime.Frame) (found []ref.Val) {
	if m.Fault != nil {
		return nil
	}
	ranges := false
	m.within(f, func() {
		c := m.clause(f)
		if ranges = c.Found != nil; ranges {
			found = cellib.Elements(f.Eval(c.Found).Ref)
		}
	})
	if call := m.Decision.Script.of(f); !ranges && len(call.commands) > 0 {
		named := call.namedBy(m.Rule, surely)
		if !m.Overridden {
			named = call.coveredBy(m.Rule, surely)
		}
		found = call.pick(named, true)
	}
	return found
}

// Commands returns those of the call that the rule may be about.
func (m Match) Commands(f *runtime.Frame) []*shell.Command {
	call := m.Decision.Script.of(f)
	return cellib.CommandsOf(cellib.List(call.pick(call.namedBy(m.Rule, possibly), true)))
}

// within calls do while the frame sees only what no exception covers, unless there is no time to.
func (m Match) within(f *runtime.Frame, do func()) {
	visit := func() bool {
		do()
		return true
	}
	if m.part == nil {
		visit()
	} else {
		m.Decision.Script.of(f).suppose(m.part, visit)
	}
}

type ruleError struct {
	rule  string
	fault error
}

func (e ruleError) Error() string { return "rule " + e.rule + " failed at " + e.fault.Error() }
