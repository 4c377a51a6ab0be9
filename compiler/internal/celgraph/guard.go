package celgraph

import (
	"slices"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// An answer is what the index can tell of a condition. No and yes are certain: CEL would give
// false or true, and would not fail. Within a loop they hold for every element.
type answer uint8

const (
	no answer = iota
	maybe
	yes
)

// A guard answers a condition without running it. A nil guard always answers maybe.
type guard struct {
	ask func(*runtime.Frame) answer

	// The answer is no unless each of these has a marked atom.
	needs [][]*atom

	// The answer is yes unless each of these has a marked atom. They are the needs of its negation.
	objections [][]*atom

	// If there are any, the condition cannot fail unless one of these probes meets something unexpected.
	readers []*probe

	// If one of these is marked, some value of its probe makes the condition true.
	witnesses []*atom

	// A decisive guard answers maybe only for an input that it did not expect.
	decisive bool
}

// before returns a node's run that asks the guard first.
func (g *guard) before(run runtime.Run) runtime.Run {
	if g == nil {
		return run
	}
	return func(f *runtime.Frame) runtime.Value {
		if a := g.ask(f); a != maybe {
			return runtime.Bool(a == yes)
		}
		return run(f)
	}
}

func (g *guard) answer(f *runtime.Frame) answer {
	if g == nil {
		return maybe
	}
	return g.ask(f)
}

func (g *guard) needed() [][]*atom {
	if g == nil {
		return nil
	}
	return g.needs
}

func (g *guard) objected() [][]*atom {
	if g == nil {
		return nil
	}
	return g.objections
}

func always(a answer) *guard { return &guard{ask: func(*runtime.Frame) answer { return a }} }

// holds guards a condition that implies the atom. If it is exact, a value that marks the atom makes it true.
func holds(a *atom, exact bool) *guard {
	if exact && !a.probe.plural() {
		g := marking(a, yes)
		g.decisive, g.readers = true, []*probe{a.probe}
		return g
	}
	g := marking(a, maybe)
	if exact {
		g.witnesses = []*atom{a}
	}
	return g
}

// among guards the condition that the atom holds for an element of the list at a path.
func among(a *atom, list *path) *guard {
	if list.plural() {
		return holds(a, true)
	}
	return marking(a, yes)
}

// marking answers no unless the atom is marked, and then gives found.
func marking(a *atom, found answer) *guard {
	probe := a.probe.node
	return &guard{needs: [][]*atom{{a}}, ask: func(f *runtime.Frame) answer {
		switch {
		case !f.Eval(probe).True():
			return maybe
		case a.marked(f):
			return found
		}
		return no
	}}
}

// combined returns what && and || have in common.
func combined(left, right *guard, ask func(*runtime.Frame) answer) *guard {
	g := &guard{ask: ask}
	if left != nil && right != nil {
		g.decisive = left.decisive && right.decisive
		if left.readers != nil && right.readers != nil {
			g.readers = slices.Concat(left.readers, right.readers)
		}
	}
	return g
}

func both(left, right *guard) *guard {
	if left == nil && right == nil {
		return nil
	}
	g := combined(left, right, func(f *runtime.Frame) answer {
		if a := left.answer(f); a != no {
			return min(a, right.answer(f))
		}
		return no
	})
	g.needs, g.objections = slices.Concat(left.needed(), right.needed()), paired(left.objected(), right.objected())
	return g
}

func oneOf(left, right *guard) *guard {
	if left == nil && right == nil {
		return nil
	}
	g := combined(left, right, func(f *runtime.Frame) answer {
		if a := left.answer(f); a != yes {
			return max(a, right.answer(f))
		}
		return yes
	})
	for _, side := range []*guard{left, right} {
		if side != nil {
			g.witnesses = append(g.witnesses, side.witnesses...)
		}
	}
	g.needs, g.objections = paired(left.needed(), right.needed()), slices.Concat(left.objected(), right.objected())
	return g
}

// paired returns needs that are met whenever those of either side are. Any need of one side pairs with any
// of the other's. Authors narrow down from left to right, so the last ones make the rarest pair.
func paired(l, r [][]*atom) [][]*atom {
	if len(l) == 0 || len(r) == 0 {
		return nil
	}
	pairs := [][]*atom{slices.Concat(l[len(l)-1], r[len(r)-1])}
	if len(l) > 1 || len(r) > 1 {
		pairs = slices.Insert(pairs, 0, slices.Concat(l[0], r[0]))
	}
	return pairs
}

func not(g *guard) *guard {
	if g == nil {
		return nil
	}
	return &guard{
		needs: g.objections, objections: g.needs, readers: g.readers, decisive: g.decisive,
		ask: func(f *runtime.Frame) answer { return yes - g.ask(f) },
	}
}

// branch guards a choice between two guarded conditions.
func branch(condition, then, otherwise *guard) *guard {
	if condition == nil {
		return nil
	}
	g := &guard{ask: func(f *runtime.Frame) answer {
		switch condition.ask(f) {
		case yes:
			return then.answer(f)
		case no:
			return otherwise.answer(f)
		}
		return maybe
	}}
	// Whichever way it goes, it needs what that side does. But the choice itself may fail.
	if needs := paired(then.needed(), otherwise.needed()); needs != nil && condition.readers != nil {
		var surprises []*atom
		for _, p := range condition.readers {
			surprises = append(surprises, p.surprise())
		}
		g.needs = paired(needs, [][]*atom{surprises})
	}
	return g
}

// some guards "body holds for some element", given the atom that says that there are elements.
func some(elements *atom, body *guard, outermost bool) *guard {
	isRoot := len(elements.probe.hops) == 1
	var witnesses []*atom
	if body != nil && outermost { // or a witness might be about the element of another loop
		witnesses = slices.DeleteFunc(slices.Clone(body.witnesses), func(a *atom) bool { return !a.probe.within(&elements.probe.path) })
	}
	g := &guard{ask: func(f *runtime.Frame) answer {
		switch {
		case isRoot && f.Eval(elements.probe.root).Ref == cellib.Empty:
			return no
		case !f.Eval(elements.probe.node).True():
			return maybe
		case !elements.marked(f), body.answer(f) == no:
			return no
		}
		for _, a := range witnesses {
			if f.Eval(a.probe.node).True() && a.marked(f) {
				return yes
			}
		}
		return maybe
	}}
	g.needs = [][]*atom{{elements}}
	for _, atoms := range body.needed() {
		// Atoms found in the list itself are all marked if it cannot be read. Others would hide that failure.
		if !slices.ContainsFunc(atoms, func(a *atom) bool { return !a.probe.within(&elements.probe.path) }) {
			g.needs = append(g.needs, atoms)
		}
	}
	return g
}
