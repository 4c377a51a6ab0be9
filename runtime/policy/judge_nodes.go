package policy

import (
	"math"
	"slices"

	"github.com/bdsl-lang/bdsl/runtime"
)

// derived returns the node for a number that is worked out from another node's value.
func derived(g *runtime.Graph, op string, from *runtime.Node, get func(*runtime.Frame, runtime.Value) float64, more ...*runtime.Node) *runtime.Node {
	return g.Add(op, runtime.NumberType, func(f *runtime.Frame) runtime.Value {
		v := f.Eval(from)
		if v.Failed() {
			return v
		}
		return runtime.Number(get(f, v))
	}, append(more, from)...)
}

// Mean returns the node for the belief's probability before any classifier is heard.
func (b *Belief) Mean(g *runtime.Graph) *runtime.Node {
	return derived(g, "mean", b.Node, func(_ *runtime.Frame, v runtime.Value) float64 { return v.Ref.(*Posterior).Probability() })
}

// Bounds returns the nodes for the least and the most that hearing the classifier could make of the probability p.
func (c *Classifier) Bounds(g *runtime.Graph, p *runtime.Node) (lowest, highest *runtime.Node) {
	bound := func(name string, further func(a, b float64) float64) *runtime.Node {
		return derived(g, name+" after "+c.Name, p, func(f *runtime.Frame, v runtime.Value) float64 {
			if len(c.Judges) == 0 {
				return v.Num
			}
			return updated(v.Num, c.extreme(f, further))
		})
	}
	return bound("lowest", math.Min), bound("highest", math.Max)
}

// After returns the node for the probability p once the classifier has been heard.
func (c *Classifier) After(g *runtime.Graph, p *runtime.Node) *runtime.Node {
	return derived(g, "after "+c.Name, p, func(f *runtime.Frame, v runtime.Value) float64 { return c.weigh(f, v.Num) }, c.Node)
}

// Shifted returns the parameters of a Beta as sure as the belief's own, with mean p.
func (b *Belief) Shifted(g *runtime.Graph, p *runtime.Node) (alpha, beta *runtime.Node) {
	part := func(op string, share func(p float64) float64) *runtime.Node {
		return derived(g, op, p, func(f *runtime.Frame, v runtime.Value) float64 {
			posterior := f.Eval(b.Node).Ref.(*Posterior)
			return share(v.Num) * (posterior.Alpha + posterior.Beta)
		}, b.Node)
	}
	return part("judged alpha", func(p float64) float64 { return p }), part("judged beta", func(p float64) float64 { return 1 - p })
}

// Objections returns the node that quotes the last of panel to have raised p, or else gives "".
func Objections(g *runtime.Graph, panel []*Classifier, p *runtime.Node) *runtime.Node {
	return g.Add("objection", runtime.TextType, func(f *runtime.Frame) runtime.Value {
		f.Eval(p) // which hears whichever are worth it
		for _, classifier := range slices.Backward(panel) {
			if objection := classifier.objection(f); objection != "" {
				return runtime.Text(objection)
			}
		}
		return runtime.Text("")
	}, p)
}
