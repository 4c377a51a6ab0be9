package policy

import (
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
)

// Routing rates one model for one prompt. The engine evaluates it for each model of a roster.
type Routing struct {
	Named
	Models   []wire.Candidate // for events that bring no roster
	Features []*Feature       // of the prompt alone
	Beliefs  []*Belief

	Correct *Belief
	Utility *runtime.Node

	// Any of the rest may be nil.
	CanServe, Learning, Stop, Reason *runtime.Node
	// Rival is not computed: the engine pins it to the highest Offer among the other models.
	Offer, Rival *runtime.Node

	Signal *Signal
}

// A Signal says how a tool's result is evidence of whether the model was right.
type Signal struct {
	Succeeded            *runtime.Node // at a result
	IfSuccess, IfFailure *runtime.Node // the chance that the model is right
	WhenRight, WhenWrong *Belief       // that a tool succeeds
}

// AddRival sets Rival.
func (r *Routing) AddRival(g *runtime.Graph) {
	r.Rival = g.Add("rival", runtime.NumberType, func(*runtime.Frame) runtime.Value {
		return runtime.Fail(r.Place, "this model has no rival")
	})
}
