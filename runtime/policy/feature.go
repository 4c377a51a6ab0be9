package policy

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A Feature sorts events into a few named values.
type Feature struct {
	Named
	Values []string
	Cases  []Case
	Else   int // index in Values

	// Node gives the value as text, with its index in Num. The text is "" if only events can
	// supply the value, and this one did not.
	Node *runtime.Node
}

// A Case is one way for a feature to take a value.
type Case struct {
	Value int
	When  *runtime.Node // nil for else
	Place lang.Span
}

// Include adds a value if it is new, and returns its index.
func (f *Feature) Include(value string) int {
	if !slices.Contains(f.Values, value) {
		f.Values = append(f.Values, value)
	}
	return slices.Index(f.Values, value)
}

// Value returns one of the feature's values as its node gives it.
func (f *Feature) Value(index int) runtime.Value {
	v := runtime.Text(f.Values[index])
	v.Num = float64(index)
	return v
}

// AddNode sets Node.
func (f *Feature) AddNode(g *runtime.Graph) {
	var conditions []*runtime.Node
	var values []runtime.Value
	for _, c := range f.Cases {
		values = append(values, f.Value(c.Value))
		if c.When != nil {
			conditions = append(conditions, c.When)
		}
	}
	subject, rows := tabulate(g, conditions)
	f.Node = g.Add("feature "+f.Name, runtime.TextType, func(frame *runtime.Frame) runtime.Value {
		if supplied := cellib.ScopeOf(frame).Call.Features; len(supplied) > 0 {
			if value, ok := supplied[f.Name]; ok {
				return f.supply(value)
			}
		}
		if subject != nil {
			v := frame.Eval(subject)
			if i, listed := rows[v.Text()]; v.Failed() {
				return v
			} else if listed {
				return values[i]
			}
			return values[len(conditions)]
		}
		for i, condition := range conditions {
			if v := frame.Eval(condition); v.True() {
				return values[i]
			} else if v.Failed() {
				return v
			}
		}
		return values[len(conditions)]
	}, conditions...)
}

func (f *Feature) supply(value string) runtime.Value {
	if i := slices.Index(f.Values, value); i >= 0 {
		return f.Value(i)
	}
	return runtime.Fail(f.Place, "feature %s has no value %q; it has %s", f.Name, value, strings.TrimPrefix(strings.Join(f.Values, ", "), ", "))
}

// tabulate returns the one string that each condition compares with a word, if there is one, and the first condition for each word.
func tabulate(g *runtime.Graph, conditions []*runtime.Node) (subject *runtime.Node, rows map[string]int) {
	rows = map[string]int{}
	for i, condition := range slices.Backward(conditions) {
		if g.Naive || condition.Kind != runtime.Sameness {
			return nil, nil
		}
		word, known := condition.Args[1].Constant()
		if !known || subject != nil && subject != condition.Args[0] {
			return nil, nil
		}
		subject, rows[word.Text()] = condition.Args[0], i
	}
	return subject, rows
}
