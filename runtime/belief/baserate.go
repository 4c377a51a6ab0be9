package belief

// Weights say what a yes and a no of some sample each count for.
type Weights struct{ Yes, No float64 }

// Rebalance returns the weights that give a sample the share of yeses that real life has. It only ever
// discounts, the side that the sample has too much of, so that it makes up no evidence.
// A rate of 0 stands for none, and a sample that lacks either side cannot be corrected.
func Rebalance(sample Counts, rate float64) Weights {
	if rate == 0 || sample.Yes == 0 || sample.No == 0 {
		return Weights{1, 1}
	}
	excess := (sample.Yes / sample.No) / (rate / (1 - rate))
	return Weights{min(1, 1/excess), min(1, excess)}
}

// Of returns what counts from the sample are worth.
func (w Weights) Of(c Counts) Counts { return Counts{w.Yes * c.Yes, w.No * c.No} }
