package engine

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// madeUpEvents is how hard CheckDials looks.
const madeUpEvents = 300

// CheckDials looks, for each dial that says which way is stricter, for an event whose verdict
// loosens as the dial is tightened. It is a seeded search and no proof.
func CheckDials(policy *policy.Policy) lang.Diagnostics {
	var found lang.Diagnostics
	if policy.Managed != nil {
		found = CheckDials(policy.Managed.Policy)
	}
	e := New(policy, Options{Frozen: true})
	for _, dial := range policy.Dials {
		if dial.Stricter == "" {
			continue
		}
		for _, d := range policy.Decisions {
			if influence := policy.Influence(dial, d); influence != nil {
				s := dialCheck{Engine: e, Influence: influence, decision: d, dial: dial, random: rand.New(rand.NewPCG(1, 2))}
				found = append(found, s.run()...)
			}
		}
	}
	return found
}

type dialCheck struct {
	*Engine
	*policy.Influence
	decision *policy.Decision
	dial     *policy.Dial
	random   *rand.Rand
}

// A guess is a made-up event: values for nodes, and how to tell a person of them.
type guess struct {
	profile *policy.Profile
	pins    map[*runtime.Node]runtime.Value
	told    []string
}

func (s *dialCheck) run() lang.Diagnostics {
	profiles := s.Policy().Profiles
	settings := across(s.dial, profiles)
	for i := range madeUpEvents {
		g := s.guess(profiles[i%len(profiles)])
		search := dialSearch{s.dial, func(setting any) string { return s.verdict(g, setting) }}
		for before, after := range search.along(Flip{}, settings...) {
			if s.decision.Strictness(after.Verdict) < s.decision.Strictness(before.Verdict) {
				at := s.dial.Place
				if s.dial.Shipped() {
					at = s.decision.Place
				}
				return lang.Diagnostics{lang.Errorf(at, "dial-loosens", "tightening %s from %v to %v loosens %s from %s to %s, in profile %s with %s",
					s.dial.Name, before.At, after.At, s.decision.Name, before.Verdict, after.Verdict,
					g.profile.Name, cmp.Or(strings.Join(g.told, ", "), "any event"))}
			}
		}
	}
	return nil
}

// verdict returns the action for a guess, or "" if the guess makes no sense to the policy.
func (s *dialCheck) verdict(g *guess, setting any) string {
	t := s.newTurn(&wire.Event{Profile: g.profile.Name})
	defer t.release()
	value, _ := s.dial.Value(setting) // across gives only sound ones
	t.frame.Pin(s.dial.Node, value)
	for node, value := range g.pins {
		t.frame.Pin(node, value)
	}
	if s.decision.Loss != nil {
		t.frame.Pin(s.decision.Loss, runtime.Number(0)) // like the other rules, below
	}
	weighed := t.frame.Eval(s.decision.Action).Text()
	// The other rules do not read the dial, and could only hide its effect.
	switch trace := s.decision.Match(t.frame, s.Rules, false, nil); {
	case trace.Err != nil:
		return ""
	case trace.Decides.Rule == nil:
		return weighed
	case s.decision == t.policy.ToolCall && trace.Decides.Action == wire.Ask && weighed == wire.Block:
		return weighed // rules come first, so any ask rule turns a belief's block into a question, by no fault of its dial
	default:
		return trace.Decides.Action
	}
}

func (s *dialCheck) guess(profile *policy.Profile) *guess {
	g := &guess{profile: profile, pins: map[*runtime.Node]runtime.Value{}}
	// Where several inputs must all pass, chance alone would seldom leave the verdict to one.
	// So two guesses in three hold all but one at an extreme.
	extreme, free := s.random.IntN(3), s.random.IntN(max(len(s.Unknowns), 1))
	documents := map[*runtime.Node]any{}
	for i, u := range s.Unknowns {
		x := float64(extreme)
		if extreme == 2 || i == free {
			x = s.number()
		}
		var told any
		switch {
		case u.Belief != nil:
			posterior, words := s.posterior(u.Belief, x)
			g.pins[u.Node] = runtime.Value{Ref: posterior}
			told = words
		case u.Feature != nil:
			g.pins[u.Node] = u.Feature.Value(s.random.IntN(len(u.Feature.Values)))
			told = g.pins[u.Node].Text()
		case u.Field != nil:
			told = s.fieldValue(u.Field, x)
			documents[u.Node] = withField(documents[u.Node], u.Field.Keys, told)
		default:
			g.pins[u.Node] = scalar(u.Node, x)
			told = g.pins[u.Node].CEL().Value()
		}
		g.told = append(g.told, fmt.Sprintf("%s = %v", u.Name, told))
	}
	for node, document := range documents {
		g.pins[node] = runtime.FromCEL(cellib.Value(document))
	}
	return g
}

// number favours probabilities, their ends, and the neighbourhood of the policy's own constants.
func (s *dialCheck) number() float64 {
	r := s.random.Float64()
	switch s.random.IntN(6) {
	case 0:
		return threeDigits(math.Pow(10, -3*r))
	case 1:
		return 1 - threeDigits(math.Pow(10, -2*r))
	case 2:
		near := append([]float64{s.dial.Default.Num}, s.Numbers...)
		return threeDigits(near[s.random.IntN(len(near))] * (0.5 + r))
	case 3:
		return math.Round(math.Pow(10, 3*r))
	}
	return threeDigits(r)
}

func scalar(n *runtime.Node, x float64) runtime.Value {
	switch {
	case n.Type.Kind() == types.BoolKind:
		return runtime.Bool(x >= 0.5)
	case n.Type.Kind() == types.IntKind:
		return runtime.FromCEL(types.Int(math.Round(x)))
	case n.Kind == runtime.Judge:
		return runtime.Number(min(math.Abs(x), 1))
	}
	return runtime.Number(x)
}

func (s *dialCheck) fieldValue(field *policy.Field, x float64) any {
	var item any = x
	if len(field.Texts) > 0 {
		item = append(slices.Clip(field.Texts), "other")[s.random.IntN(len(field.Texts)+1)]
	} else if field.Bool {
		item = x >= 0.5
	}
	if field.List {
		return slices.Repeat([]any{item}, s.random.IntN(4))
	}
	return item
}

func withField(document any, keys []string, value any) any {
	if len(keys) == 0 {
		if document != nil {
			return document // its fields have been read too
		}
		return value
	}
	object, ok := document.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	object[keys[0]] = withField(object[keys[0]], keys[1:], value)
	return object
}

// posterior makes a belief up from a number, and describes it.
func (s *dialCheck) posterior(b *policy.Belief, x float64) (*policy.Posterior, string) {
	mean, strength := min(max(x-math.Floor(x-1e-9), 0.001), 0.999), math.Pow(2, 6*s.random.Float64())
	p := &policy.Posterior{Alpha: mean * strength, Beta: (1 - mean) * strength}
	switch b.Over {
	case policy.OverAmount:
		p.Alpha, p.Beta = strength, strength/max(math.Abs(x), 0.001)
		return p, fmt.Sprintf("Gamma(%.3g, %.3g)", p.Alpha, p.Beta)
	case policy.OverOutcomes:
		p.Alphas = slices.Repeat([]float64{p.Beta / float64(len(b.Outcomes)-1)}, len(b.Outcomes))
		p.Alphas[s.random.IntN(len(b.Outcomes))] = p.Alpha
		return p, fmt.Sprintf("Dirichlet%.3g", p.Alphas)
	}
	return p, fmt.Sprintf("Beta(%.3g, %.3g)", p.Alpha, p.Beta)
}
