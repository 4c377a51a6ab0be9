package celgraph

import (
	"fmt"
	"math"
	"strings"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// Up to here a float64 holds every whole number, and so compares them as CEL does.
const exactlyHeld = 1 << 52

// A relation says where a number may lie beside another.
type relation struct{ below, at, above bool }

func relationOf(operator string) relation {
	return relation{strings.Contains(operator, "<"), strings.Contains(operator, "="), strings.Contains(operator, ">")}
}

func (r relation) holds(x, y float64) bool {
	return r.below && x < y || r.at && x == y || r.above && x > y
}

// compares guards a relation between two numeric nodes.
func compares(r relation, left, right *runtime.Node) *guard {
	return &guard{ask: func(f *runtime.Frame) answer {
		x, y := f.Eval(left), f.Eval(right)
		if x.Failed() || y.Failed() || !(math.Abs(x.Num) <= exactlyHeld && math.Abs(y.Num) <= exactlyHeld) {
			return maybe
		}
		return certainly(r.holds(x.Num, y.Num))
	}}
}

// A bound is the atom for the numbers that are in a relation to a limit.
type bound struct {
	*atom
	relation
	limit float64
}

func (p *probe) compared(r relation, limit float64) *atom {
	return p.atom(fmt.Sprint(r), []string{fmt.Sprint(limit)}, func(_ string, a *atom) { p.bounds = append(p.bounds, bound{a, r, limit}) })
}

func (p *probe) compare(f *runtime.Frame, x float64) bool {
	for _, b := range p.bounds {
		if b.holds(x, b.limit) {
			b.mark(f)
		}
	}
	return !math.IsNaN(x)
}

// sized guards a relation between the length of the list at a path and a limit.
func (c *Compiler) sized(list *path, r relation, limit float64, exact bool) *guard {
	g := holds(c.probe(list, sizes).compared(r, limit), exact)
	if len(list.hops) > 0 {
		return g
	}
	// Most such lists are empty and have one reader, so looking at the node beats running a probe.
	probed, ifEmpty := g.ask, no
	if r.holds(0, limit) {
		ifEmpty = maybe
		if exact {
			ifEmpty = yes
		}
	}
	g.ask = func(f *runtime.Frame) answer {
		if f.Eval(list.root).Ref == cellib.Empty {
			return ifEmpty
		}
		return probed(f)
	}
	return g
}
