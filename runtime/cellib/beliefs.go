package cellib

import "github.com/bdsl-lang/bdsl/runtime/belief"

// Beliefs is what has been trained and learned so far.
type Beliefs interface {
	Estimate(Query) Estimate
	// Leading returns the position of the feature that does most to set the context apart, or -1.
	Leading(Query) int
}

// A Query names one context of one belief.
type Query struct {
	Belief  int // its position in the policy
	Subject string
	Context [belief.MaxFeatures]uint16
	Known   uint16 // only the features whose bits are set count
	Apart   bool   // the average leaves out the context's own answers
}

// An Estimate is the evidence about one context.
type Estimate struct {
	Mean, Variance float64 // of the structure average

	// What was seen in exactly this context: by the user, in training, and by the fleet or about a rule's verdict.
	Own, Trained, Others belief.Counts
	Elsewhere            bool // other contexts have evidence
}

// Seen returns all the evidence in exactly this context, as it was recorded.
func (e Estimate) Seen() belief.Counts { return e.Own.Plus(e.Trained).Plus(e.Others) }
