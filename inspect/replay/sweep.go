package replay

import (
	"cmp"

	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A Sweep is the trade-off as one dial is turned.
type Sweep struct {
	Dial    string    `json:"dial"`
	Values  []any     `json:"values"`
	Figures []Figures `json:"figures"` // for each value
}

// SweepAround returns a sweep over a dial's words, or over numbers on both sides of its present value.
func SweepAround(dial *policy.Dial, present any) *Sweep {
	sweep := &Sweep{Dial: dial.Name, Values: dial.Choices()}
	if x, isNumber := present.(float64); isNumber {
		x = cmp.Or(x, 1)
		for _, value := range []float64{0, x / 2, x, x * 2, x * 4, x * 16} {
			if _, err := dial.Value(value); err == nil {
				sweep.Values = append(sweep.Values, value)
			}
		}
	}
	return sweep
}

// Score plays sessions, each by its own player, and returns their figures.
func Score(sessions []*Session, player func(*Session) *Player, settings Settings) (figures Figures) {
	for o := range each(sessions, func(s *Session) *Outcome { return player(s).Play(s, settings) }) {
		figures.Add(o)
	}
	return figures
}
