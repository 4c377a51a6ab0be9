package engine

import (
	"maps"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/policy"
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
	Belief  string            `json:"belief"`            // or the name of the ledger
	Subject string            `json:"subject,omitempty"` // which one, of a belief that is held per model or the like
	Context map[string]string `json:"context"`           // feature values by name, as they were recorded
	Yes     float64           `json:"yes"`
	No      float64           `json:"no"`
}

// A Kind says what a tally's two sums are.
type Kind string

// The kinds of tally.
const (
	Counts  Kind = ""        // how often a belief turned out true, and how often false
	Ledger  Kind = "ledger"  // the cases that a judge's answer found, and those expected without it: see [policy.Reliability]
	Outcome Kind = "outcome" // how often the outcome in its context was seen, and 0
	Amount  Kind = "amount"  // the total of some amounts, and how many they were
	Shape   Kind = "shape"   // one approval, or one refusal, of a shape of call: see precedents.go
)

// These keys of a context are no features.
const (
	outcomeMark = "(outcome)"
	amountMark  = "(amount)" // its value is amountTotal
	dateMark    = "(at)"     // in sums by period, which are never stored
	amountTotal = "total"
)

// Classified returns a tally that was stored or received, with its kind set. The store and the fleet table
// have no column for a kind, and spell it in the name or the context. Nothing else may read that spelling.
func (t Tally) Classified() Tally {
	switch {
	case t.Context[outcomeMark] != "":
		t.Kind = Outcome
	case t.Context[amountMark] != "" || t.isOldUsage():
		t.Kind = Amount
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

// marked returns the tally with one more entry in its context.
func (t Tally) marked(mark, value string) Tally {
	t.Context = maps.Clone(t.Context)
	put(&t.Context, mark, value)
	return t.Classified()
}

func (t Tally) withAmount(amount float64) Tally {
	t.Yes, t.No = amount, 1
	return t.marked(amountMark, amountTotal)
}

// Cases returns how many observations a tally stands for.
func (t Tally) Cases() float64 {
	if t.Kind == Amount {
		return t.No
	}
	return t.Yes + t.No
}

// Date returns when a tally's period began, or zero if it is a sum over all time.
func (t Tally) Date() time.Time {
	date, _ := time.Parse(time.RFC3339Nano, t.Context[dateMark])
	return date
}

// Cell returns the tally with only features in its context: no outcome, and no date.
func (t Tally) Cell() Tally {
	t.Context = maps.Clone(t.Context)
	delete(t.Context, outcomeMark)
	delete(t.Context, dateMark)
	return t
}

// Store 1 keeps what a model used under these names, beside a sum over all models that has no subject.
var oldUsage = map[string]string{
	"used seconds": "used-seconds", "used input_tokens": "used-input-tokens", "used output_tokens": "used-output-tokens",
	"used cache_read": "used-cache-read", "used cache_write": "used-cache-write",
}

func (t Tally) isOldUsage() bool { return oldUsage[t.Belief] != "" }

// current returns a tally as evidence for today's belief.
func (t Tally) current() Tally {
	if t.isOldUsage() && t.Subject != "" {
		t.Belief = oldUsage[t.Belief]
		return t.marked(amountMark, amountTotal)
	}
	return t
}

// storedNames returns the names that a belief's evidence may be stored under.
func storedNames(belief string) []string {
	for old, name := range oldUsage {
		if name == belief {
			return []string{belief, old}
		}
	}
	return []string{belief}
}
