package policy

// Utilities that differ by less than this are a tie: they are equal but for rounding.
const tieTolerance = 1e-12

// An Argmax keeps the choice with the highest utility. Ties go to the one offered first.
type Argmax[T any] struct {
	Choice  T // the zero value until one is offered
	highest float64
	offered bool
}

// Offer takes choice if it is the best so far.
func (a *Argmax[T]) Offer(choice T, utility float64) {
	if !a.offered || utility > a.highest+tieTolerance {
		*a = Argmax[T]{choice, utility, true}
	}
}
