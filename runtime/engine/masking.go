package engine

import (
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A masking is how a call's result is masked. Only the call's input shows that it prints a secret,
// so this is worked out beforehand wherever the input may be gone when the result comes.
type masking struct {
	Masked bool     `json:"masked,omitempty"`
	Chosen []string `json:"chosen,omitempty"` // of the secret patterns that have a condition
}

// maskingIn adds what a frame's call and result call for to what is known already.
func (t *turn) maskingIn(frame *runtime.Frame, known masking) (m masking) {
	if m.Masked = known.Masked || mayHold(frame.Eval(t.policy.Results.Masked)); !m.Masked {
		return m
	}
	for _, s := range t.policy.Results.Secrets {
		if slices.Contains(known.Chosen, s.Name) || mayHold(frame.Eval(s.When)) {
			m.Chosen = append(m.Chosen, s.Name)
		}
	}
	return m
}

// mayHold counts a condition that fails as true, since it must not let a secret through.
func mayHold(condition runtime.Value) bool { return condition.True() || condition.Failed() }

// foresee returns the masking of a call that succeeds with no output.
func (t *turn) foresee(call *wire.Event) *masking {
	scope := t.scope
	scope.Call, scope.Event = call, &wire.Event{Type: wire.Result, ID: call.ID}
	frame := t.frameFor(&scope)
	defer frame.Release()
	return new(t.maskingIn(frame, masking{}))
}

// MaskedBy implements [cellib.Foresight].
func (t *turn) MaskedBy(call *wire.Event) []string { return t.foresee(call).Chosen }

// foreseeOldest prepares for the session to let go of the input that has waited longest.
func (t *turn) foreseeOldest() {
	if pending := t.past.pending; len(pending) == maxPending && pending[0].foreseen == nil && !pending[0].inputLost() {
		pending[0].foreseen = t.foresee(pending[0].event)
	}
}

// remembered returns what a call's input called for, where it is no longer there to say so itself.
func (d *decided) remembered(p *policy.Policy) (m masking) {
	switch {
	case d == nil:
	case d.event == nil && d.returned:
		m.Chosen = d.chosen
	case d.foreseen != nil && (d.event == nil || d.event.Trimmed):
		return *d.foreseen
	case d.inputLost(): // it may have printed anything
		m.Masked = true
		for _, s := range p.Results.Secrets {
			m.Chosen = append(m.Chosen, s.Name)
		}
	default:
		m.Chosen = d.chosen
	}
	return m
}
