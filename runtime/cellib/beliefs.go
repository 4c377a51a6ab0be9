package cellib

import (
	"time"

	"github.com/bdsl-lang/bdsl/runtime/belief"
)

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
	Known   uint16    // only the features whose bits are set count
	Apart   bool      // the average leaves out the context's own answers
	Time    time.Time // by which evidence has faded; zero for now
}

// An Estimate is the evidence about one context. Its slices must not be changed.
type Estimate struct {
	Narrow   belief.Counts // the part of Others that is the user's answers about a rule or a shape
	Means    []float64     // of the structure average: the rate, the amount, or each outcome's share
	Strength float64       // how many cases that is worth

	Observed
	Parts     []Observed    // by outcome; one, for a belief that has none
	All       belief.Counts // what was seen there of any subject that it borrows from, and of its own
	Elsewhere bool          // other contexts, or other subjects, have evidence
}

// Observed is what was seen in exactly one context: by the user, in training, and in answers that were not about just it.
type Observed struct{ Own, Trained, Others belief.Counts }

// Seen returns all of it.
func (o Observed) Seen() belief.Counts { return o.Own.Plus(o.Trained).Plus(o.Others) }
