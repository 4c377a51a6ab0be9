package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

// Evidence is one thing that an answer, an outcome or a turn's usage taught.
type Evidence struct {
	// Key identifies the observation. Later evidence with the same key replaces this.
	Key  string    `json:"key"`
	Time time.Time `json:"time"`
	Tally
}

// A Tally is a pair of sums for one context. Tallies of one context add up.
type Tally struct {
	Kind    Kind              `json:"kind,omitempty"`
	Belief  string            `json:"belief"`            // or the name of the ledger, or of the quantity used
	Subject string            `json:"subject,omitempty"` // which one, of a belief that is held per model or the like
	Context map[string]string `json:"context"`           // feature values by name, as they were recorded
	Yes     float64           `json:"yes"`
	No      float64           `json:"no"`
}

// A Kind says what a tally's two sums are.
type Kind string

// The kinds of tally.
const (
	Counts Kind = ""       // how often a belief turned out true, and how often false
	Ledger Kind = "ledger" // the cases that a judge's answer found, and those expected without it: see [policy.Reliability]
	Usage  Kind = "usage"  // how much a model used, and in how many turns
	Shape  Kind = "shape"  // one approval, or one refusal, of a shape of call: see precedents.go
)

// Classified returns a tally that was stored or received, with its kind set. The store and the fleet table
// have no column for a kind, and spell it in the name. Nothing else may read that spelling.
func (t Tally) Classified() Tally {
	switch quantity, used := strings.CutPrefix(t.Belief, usagePrefix); {
	case used && len(t.Context) == 0 && slices.Contains(session.Quantities[:], quantity):
		t.Kind = Usage
	case t.Context[shapeKey] != "":
		t.Kind = Shape
	case policy.SpellsLedger(t.Belief, t.Context):
		t.Kind = Ledger
	default:
		t.Kind = Counts
	}
	return t
}

func (t Tally) scaled(factor float64) Tally {
	t.Yes, t.No = factor*t.Yes, factor*t.No
	return t
}
