package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

const maxReason = 800 // characters

// decide fills in the reply: by the strictest rule that matches, or else by expected utility.
func (t *turn) decide(d *policy.Decision) {
	t.reply.Policy = t.policy.Hash
	if t.event.Exceeded != "" {
		t.doubt(d, errors.New(t.event.Exceeded))
		return
	}
	unread := t.features(d)
	trace := t.match(d, false)
	t.saves, t.shadows = trace.Saves, trace.Shadows
	var unweighed error
	if trace.Decides.Rule != nil {
		t.obey(trace.Decides)
	} else {
		unweighed = t.weighRisks(d, trace)
		t.reply.Judges = t.judgesHeard()
	}
	// Carrying on after an error finds any stricter verdict. Ignoring it would let a missing
	// field switch a rule off.
	if err := cmp.Or(t.unusable, t.unloaded(d), trace.Err, unread, unweighed, t.unjudged()); err != nil {
		t.doubt(d, err)
	} else if t.late() && d.Strictness(t.reply.Action) < d.Strictness(d.OnError) {
		t.doubt(d, runtime.ErrLate) // something has gone on without the step that ran out
	}
}

// doubt makes an error the cause of the verdict, unless the verdict is already stricter than an error makes it.
func (t *turn) doubt(d *policy.Decision, err error) {
	if d.Strictness(t.reply.Action) <= d.Strictness(d.OnError) {
		t.reply.Action, t.reply.Cause, t.reply.Rule = d.OnError, wire.CauseError, ""
		t.reply.EU = nil
		t.reply.Reason = t.sentence("This could not be checked: " + strings.TrimSuffix(err.Error(), ".") + ".")
	}
}

func (t *turn) features(d *policy.Decision) (err error) {
	if len(d.Features) > 0 {
		t.reply.Features = make(wire.Features, 0, len(d.Features))
	}
	for _, f := range d.Features {
		if t.event.Hides(f.Name) {
			continue
		}
		v := t.frame.Eval(f.Node)
		if value := v.Text(); value != "" {
			t.reply.Features = append(t.reply.Features, wire.Feature{Name: f.Name, Value: value})
		} else if err == nil {
			err = failure(v)
		}
	}
	return err
}

// match returns what a decision's rules make of the event. If thorough, that is every rule that holds.
func (t *turn) match(d *policy.Decision, thorough bool) policy.Trace {
	if t.event.Opaque() {
		return policy.Trace{}
	}
	var buffer [32]int
	return d.Match(t.frame, d.Candidates(t.frame, buffer[:0]), thorough, t.matches[:0])
}

func (t *turn) obey(m policy.Match) {
	t.reply.Action, t.reply.Cause, t.reply.Rule = m.Action, wire.CauseRule, m.Name
	if m.Action == wire.Proceed {
		t.reply.Cause = wire.CauseNone
	}
	var computed bool
	if t.reply.Reason, computed = m.Reason(t.frame); computed {
		t.reply.Reason = t.sentence(t.reply.Reason)
	}
}

// A stop that is put down to rules names the first, but not one whose risk is this many times smaller than another's.
const dwarfs = 10

// weighRisks is weigh with the rules that have stakes.
func (t *turn) weighRisks(d *policy.Decision, trace policy.Trace) error {
	if t.weighed = nil; !trace.Weighs {
		return t.weigh(d)
	}
	var total, most float64
	for _, m := range trace.Matches {
		if loss := policy.Loss(m.Risks); m.Risks != nil {
			t.weighed, total, most = append(t.weighed, m), total+loss, max(most, loss)
		}
	}
	t.frame.Pin(d.Loss, runtime.Number(total))
	err := t.weigh(d)
	if action := t.reply.Action; err == nil && t.reply.Cause == wire.CauseRule {
		t.obey(t.weighed[slices.IndexFunc(t.weighed, func(m policy.Match) bool { return dwarfs*policy.Loss(m.Risks) >= most })])
		t.reply.Action = action
	}
	return err
}

// unasked reports whether the verdict on a call is a question that nobody is there to answer.
func (t *turn) unasked() bool { return t.reply.Action == wire.Ask && t.alone() }

func (t *turn) alone() bool {
	return t.event.Type == wire.Call && !t.frame.Eval(t.policy.CanAsk).True()
}

// blockUnasked gives block the place and the utility of ask, where nobody can be asked.
func (t *turn) blockUnasked() {
	if t.event.Type != wire.Call {
		return
	}
	ask, listed := t.reply.EU[wire.Ask]
	if !listed && t.reply.Action != wire.Ask || !t.alone() {
		return
	}
	if listed {
		t.reply.EU = maps.Clone(t.reply.EU)
		if block, also := t.reply.EU[wire.Block]; !also || ask > block {
			t.reply.EU[wire.Block] = ask
		}
		delete(t.reply.EU, wire.Ask)
	}
	if t.reply.Action == wire.Ask {
		t.reply.Action = wire.Block
		t.reply.Reason += " Nobody can be asked, so it is blocked."
	}
	if t.reply.Managed != nil {
		t.reply.Managed.Action = wire.Block
	}
}

func (t *turn) weigh(d *policy.Decision) error {
	action := t.frame.Eval(d.Action)
	if action.Failed() {
		return action.Fault()
	}
	if d.Strictness(action.Text()) < 0 {
		return &runtime.Fault{Place: d.Place, Message: d.Name + " has no action " + action.Text()}
	}
	t.reply.Action, t.reply.Cause = action.Text(), wire.CauseNone
	var err error
	if t.reply.EU, err = d.Utilities(t.frame); err != nil {
		return err
	}
	if len(d.Beliefs) > 0 {
		t.reply.Beliefs = make(map[string]float64, len(d.Beliefs))
	}
	for _, b := range d.Beliefs {
		if posterior, ok := t.frame.Peek(b.Node).Ref.(*policy.Posterior); ok {
			b.Report(posterior, &t.reply)
		}
	}
	if d.Cause != nil {
		cause := t.frame.Eval(d.Cause)
		if cause.Failed() {
			return cause.Fault()
		}
		t.reply.Cause = cause.Text()
	}
	if d.Reason != nil {
		t.reply.Reason = t.sentence(t.frame.Eval(d.Reason).Text())
	}
	return nil
}

// sentence makes text that may quote the agent fit to show: masked, short and on one line.
func (t *turn) sentence(text string) string {
	// Most are the policy's own words, for which the event need not be searched.
	if ownWords := strings.HasSuffix(text, ".") && t.policy.Graph.HasText(text); text != "" && !ownWords {
		if text, _ = t.masker().Mask(text); t.unsearched {
			return "The reason is withheld: " + notSearched + "."
		}
	}
	return safetext.Line(safetext.Cut(text, maxReason))
}

func failure(v runtime.Value) error {
	if !v.Failed() {
		return nil
	}
	return v.Fault()
}
