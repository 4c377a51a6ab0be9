package cellib

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/internal/page"
)

// The names by which rules and answers reach a decision.
const (
	CallShapes   = "call.shapes" // the policy's definition of what an answer is about
	ExpectedLoss = "rules.loss"  // a decision that reads it weighs the rules that have stakes
)

// Answers is what the user has said about shapes of call, as seen from one event's project and session.
// A concern is why such a call might be minded: a rule's [RuleConcern], or a belief's name.
type Answers interface {
	// Any reports whether there is any answer about a concern, so that most calls need no shape.
	Any(concern string) bool
	// About returns the answers about one shape.
	About(concern, shape string) Precedent
	// Approved reports whether this session's latest answer about a destination was an approval.
	Approved(concern, destination string) bool
	// Refused reports whether a belief's verdict on a shape has ever been refused.
	Refused(shape string) bool
}

// RuleConcern names a rule apart from any belief.
func RuleConcern(rule string) string { return "rule " + rule }

// A Precedent sums up the answers that bear on one shape of call.
type Precedent struct {
	Refused  bool `json:"refused,omitempty"`
	Approved int  `json:"approved,omitempty"` // since the latest refusal

	// Approvals less refusals: of the same shape in other projects, and of the concern's other shapes.
	Elsewhere int `json:"elsewhere,omitempty"`
	Others    int `json:"others,omitempty"`
}

// String says what the user has answered about the shape itself.
func (p Precedent) String() string {
	approved := "approved " + page.Count(p.Approved, "time")
	switch {
	case !p.Refused && p.Approved == 0:
		return "never answered"
	case !p.Refused:
		return approved
	case p.Approved == 0:
		return "refused"
	}
	return "refused, and since " + approved
}

func answerInputs() []Input {
	return []Input{
		numberInput(ExpectedLoss, "The expected loss, in dollars, under the rules with :stakes that match. It is 0 until the rules have been tried.",
			AtCall|AtTraining, func(*Scope) float64 { return 0 }),
		boolInput("answers.just_refused", "Whether the user has refused this very call since the latest prompt.", AtCall|AtTraining, nil).
			given(CallIdentity, func(s *Scope, identity ref.Val) ref.Val {
				return types.Bool(len(s.Refusals) > 0 && s.Refusals[s.Identity(identity)])
			}),
		textInput("answers.refused_shape", "One of call.shapes that the user has refused in this project, or ''.", AtCall|AtTraining, nil).
			given(CallShapes, func(s *Scope, list ref.Val) ref.Val {
				shapes, _ := StringsOf(list)
				for _, shape := range shapes {
					if s.Answers != nil && s.Answers.Refused(shape) {
						return types.String(shape)
					}
				}
				return types.String("")
			}),
	}
}

// given makes an input a function of one of the policy's definitions.
func (in Input) given(definition string, get func(*Scope, ref.Val) ref.Val) Input {
	in.Needs, in.Get = []string{definition}, func(s *Scope, needs []ref.Val) ref.Val { return get(s, needs[0]) }
	return in
}
