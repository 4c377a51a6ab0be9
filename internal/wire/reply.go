package wire

import "math"

// The verdicts on a call, loosest first.
const (
	Proceed = "proceed"
	Ask     = "ask"
	Block   = "block"
)

// The causes that the engine itself gives. The policy names the others: harm, waste and doubt.
const (
	CauseNone  = "none"
	CauseRule  = "rule"
	CauseError = "error"
)

// The ways in which a user can end a stop.
const (
	LiftAlways = "always" // bdsl allow writes a rule for it
	LiftOnce   = "once"   // no rule of theirs could or should, but bdsl feedback allow lets it through once
)

// A Reply answers an event. Most types of event get an empty one.
type Reply struct {
	// A call, or a named decision.
	Action   string             `json:"action,omitempty"`
	Cause    string             `json:"cause,omitempty"`
	Reason   string             `json:"reason,omitempty"`
	Rule     string             `json:"rule,omitempty"` // the rule that settled it
	Stop     bool               `json:"stop,omitempty"` // a named decision's action is not its loosest
	Features Features           `json:"features,omitzero"`
	Beliefs  map[string]float64 `json:"beliefs,omitempty"` // probabilities; an outcome's is under BELIEF.OUTCOME
	Amounts  map[string]float64 `json:"amounts,omitempty"` // the means of the beliefs over amounts
	EU       map[string]float64 `json:"eu,omitempty"`
	Judges   map[string]any     `json:"judges,omitempty"` // the answers of those that were asked
	Policy   string             `json:"policy,omitempty"`
	ID       string             `json:"id,omitempty"` // given to a named decision that came without one, for feedback

	// A call that was stopped.
	Number int64  `json:"number,omitempty"` // in the log; 0 if it is not there yet
	Lift   string `json:"lift,omitempty"`   // what the user can be offered: [LiftAlways], [LiftOnce] or nothing

	// Would is what the verdict would be if the rules in shadow were in force, where that is another.
	Would *Verdict `json:"would,omitempty"`

	// Managed is what the managed rules say, if they stop it. It must be enforced even in shadow mode.
	Managed *Verdict `json:"managed,omitempty"`

	// What a call would destroy.
	Save   []string `json:"save,omitempty"` // the paths that rules name
	Saved  *Saved   `json:"saved,omitempty"`
	Notice string   `json:"notice,omitempty"` // one line for the user, whatever the action

	// A result.
	Failure string `json:"failure,omitempty"`
	Advice  string `json:"advice,omitempty"`
	Output  any    `json:"output,omitempty"` // the result in its own shape, only if something was masked

	// A route. No Model means stop, or keep the host's choice.
	Provider string   `json:"provider,omitempty"`
	Model    string   `json:"model,omitempty"`
	Options  []Option `json:"options,omitempty"`
}

// Stops reports whether a call was asked about or blocked, or a named decision did not take its loosest action.
func (r *Reply) Stops(e *Event) bool { return r.Stop || e.Type == Call && r.Action != Proceed }

// A Verdict is an action, and why.
type Verdict struct {
	Action string `json:"action"`
	Rule   string `json:"rule,omitempty"` // "" after an error
	Reason string `json:"reason,omitempty"`
}

// Unreasoned returns the verdict, if there is one, without its reason.
func (v *Verdict) Unreasoned() *Verdict {
	if v == nil {
		return nil
	}
	return &Verdict{Action: v.Action, Rule: v.Rule}
}

// Saved says what was saved before a call.
type Saved struct {
	Name  string `json:"name"` // for bdsl undo
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
}

// An Option is how one model was rated for a prompt.
type Option struct {
	Model string  `json:"model"`
	P     float64 `json:"p"`
	EU    float64 `json:"eu"`
	// Learning is the part of EU that is the value of what trying the model would teach.
	Learning float64 `json:"learning,omitempty"`
}

// Strictness orders the verdicts: proceed, ask, block.
func Strictness(action string) int {
	switch action {
	case Proceed:
		return 0
	case Block:
		return 2
	}
	return 1
}

// Representable returns the nearest number that JSON can hold, which has no infinity.
func Representable(x float64) float64 { return min(max(x, -math.MaxFloat64), math.MaxFloat64) }
