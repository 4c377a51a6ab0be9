package policy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A Dial is a number, string or boolean that profiles and events can set. It is an input of the graph.
type Dial struct {
	Named
	Node     *runtime.Node
	Default  runtime.Value
	Min, Max float64
	OneOf    []string
	Stricter string // "higher", "lower" or ""; among OneOf, later is higher
	Index    int    // in Policy.Dials
}

// A Profile gives every dial a value.
type Profile struct {
	Named
	Dials []runtime.Value // in the order of Policy.Dials
}

// AddNode sets Node.
func (dial *Dial) AddNode(g *runtime.Graph, typ *types.Type) {
	op := "dial " + dial.Name
	if !dial.Shipped() {
		op += " (" + dial.Owner() + ")" // and so not the node of a dial that it replaces
	}
	dial.Node = g.Add(op, typ, func(f *runtime.Frame) runtime.Value { return cellib.ScopeOf(f).Dials[dial.Index] }).As(runtime.Dial)
}

// Value returns a setting, given as decoded JSON, as the dial holds it.
func (dial *Dial) Value(setting any) (runtime.Value, error) {
	if n, ok := setting.(int); ok {
		setting = float64(n)
	}
	switch v := setting.(type) {
	case float64:
		if dial.Node.Type != runtime.NumberType {
			break
		}
		if v >= dial.Min && v <= dial.Max && !math.IsInf(v, 0) {
			return runtime.FromCEL(types.Double(v)), nil
		}
		return runtime.Value{}, fmt.Errorf("%s must be %s, not %v", dial.Name, dial.bounds(), v)
	case string:
		if dial.Node.Type != runtime.TextType {
			break
		}
		if dial.OneOf == nil || slices.Contains(dial.OneOf, v) {
			return runtime.Text(v), nil
		}
		return runtime.Value{}, fmt.Errorf("%s must be %s, not %q", dial.Name, strings.Join(dial.OneOf, " or "), v)
	case bool:
		if dial.Node.Type == runtime.BoolType {
			return runtime.Bool(v), nil
		}
	}
	return runtime.Value{}, fmt.Errorf("%s must be %s", dial.Name, dialTypes[dial.Node.Type])
}

var dialTypes = map[*types.Type]string{runtime.NumberType: "a number", runtime.TextType: "a string", runtime.BoolType: "a boolean"}

// Choices returns every setting of a dial that has few, lowest first.
func (dial *Dial) Choices() (settings []any) {
	if dial.Node.Type == runtime.BoolType {
		return []any{false, true}
	}
	for _, word := range dial.OneOf {
		if _, err := dial.Value(word); err == nil {
			settings = append(settings, word)
		}
	}
	return settings
}

// Plain undoes [Dial.Value].
func (dial *Dial) Plain(v runtime.Value) any { return v.CEL().Value() }

// Tightens reports whether a change from one value to another goes the dial's stricter way.
func (dial *Dial) Tightens(from, to runtime.Value) bool {
	rise := dial.height(to) - dial.height(from)
	return dial.Stricter == "higher" && rise > 0 || dial.Stricter == "lower" && rise < 0
}

func (dial *Dial) height(v runtime.Value) float64 {
	switch plain := dial.Plain(v).(type) {
	case float64:
		return plain
	case string:
		return float64(slices.Index(dial.OneOf, plain))
	}
	if v.True() {
		return 1
	}
	return 0
}

func (dial *Dial) bounds() string {
	switch low, high := !math.IsInf(dial.Min, 0), !math.IsInf(dial.Max, 0); {
	case low && high:
		return fmt.Sprintf("from %v to %v", dial.Min, dial.Max)
	case low:
		return fmt.Sprintf("at least %v and finite", dial.Min)
	case high:
		return fmt.Sprintf("at most %v and finite", dial.Max)
	}
	return "finite"
}

// Settings returns the name of a profile, "" meaning the default, and its dials with overrides applied.
// The caller must not change them.
func (p *Policy) Settings(profile string, overrides map[string]any) (string, []runtime.Value, error) {
	chosen := p.DefaultProfile
	if profile != "" {
		if chosen = Find(p.Profiles, profile); chosen == nil {
			return "", nil, fmt.Errorf("unknown profile %q; the policy has %s", profile, strings.Join(Names(p.Profiles), ", "))
		}
	}
	if len(overrides) == 0 {
		return chosen.Name, chosen.Dials, nil
	}
	values := slices.Clone(chosen.Dials)
	var problem error
	for name, setting := range overrides {
		dial := Find(p.Dials, name)
		if dial == nil {
			return "", nil, fmt.Errorf("unknown dial %q; the policy has %s", name, strings.Join(Names(p.Dials), ", "))
		}
		v, err := dial.Value(setting)
		values[dial.Index], problem = v, cmp.Or(problem, err)
	}
	return chosen.Name, values, problem
}
