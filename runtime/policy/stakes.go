package policy

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// Stakes give what would be lost, in dollars, if the user minded what a clause found. That is nil if the clause ranges over nothing.
type Stakes func(f *runtime.Frame, found ref.Val) runtime.Value

// A Risk is one shape that a weighed rule found.
type Risk struct {
	Shape  string  `json:"shape"`
	Stakes float64 `json:"stakes"`
	Chance float64 `json:"chance"` // that the user would mind
	cellib.Precedent
	Held bool `json:"held,omitempty"` // by an approval of its destination in this session

	clause *Clause
	found  ref.Val
}

// Loss returns what the risks are expected to cost together.
func Loss(risks []Risk) (loss float64) {
	for _, risk := range risks {
		loss += risk.Stakes * risk.Chance
	}
	return loss
}

// maxRisks is the most shapes that one rule may find in a call. Past it, nobody has read what they approve.
const maxRisks = 64

// weigh sets the risks of a rule with stakes that holds: one for each shape that any of its clauses finds.
// If they cannot all be worked out it reports false, and the rule is as good as absolute.
func (m *Match) weigh(f *runtime.Frame) (weighed bool) {
	m.within(f, func() {
		weighed = true
		for i := range m.Clauses {
			weighed = weighed && m.addRisks(f, &m.Clauses[i])
		}
	})
	for i := range m.Risks {
		weighed = weighed && m.judge(f, &m.Risks[i])
	}
	if !weighed {
		m.Risks = nil
	}
	return m.Risks != nil
}

func (m *Match) addRisks(f *runtime.Frame, c *Clause) bool {
	if holds := f.Eval(c.When); !holds.True() {
		return !holds.Failed()
	}
	elements := []ref.Val{nil}
	if c.Found != nil {
		found := f.Eval(c.Found).Ref
		if _, partial := found.(cellib.Partial); partial {
			return false // what was missed may be the most at stake
		}
		elements = cellib.Elements(found)
	}
	for _, found := range elements {
		shape, stakes := m.shapeOf(f, found).Text(), c.Stakes(f, found)
		switch i := slices.IndexFunc(m.Risks, func(r Risk) bool { return r.Shape == shape }); {
		case shape == "" || stakes.Failed() || !(stakes.Num >= 0) || len(m.Risks) == maxRisks:
			return false
		case i < 0:
			m.Risks = append(m.Risks, Risk{Shape: shape, Stakes: stakes.Num, clause: c, found: found})
		case stakes.Num > m.Risks[i].Stakes:
			m.Risks[i] = Risk{Shape: shape, Stakes: stakes.Num, clause: c, found: found}
		}
	}
	return len(elements) > 0
}

func (m *Match) shapeOf(f *runtime.Frame, found ref.Val) runtime.Value {
	shapes, text, commands := m.Decision.Shapes, "", []ref.Val{}
	if m.ByDestination && len(shapes.destinations(f)) > 0 {
		return runtime.Text(strings.Join(shapes.destinations(f), ", "))
	} else if found != nil {
		if _, isCommand := found.Value().(*shell.Command); isCommand {
			commands = append(commands, found)
		} else {
			text = Cite(found)
		}
	}
	return runtime.FromCEL(shapes.Found(f, []ref.Val{types.String(text), cellib.List(commands)}))
}

// judge sets how likely the user is to mind a risk, and reports whether it could.
func (m *Match) judge(f *runtime.Frame, risk *Risk) bool {
	shapes, concern := m.Decision.Shapes, cellib.RuleConcern(m.Name)
	if answers := cellib.ScopeOf(f).Answers; answers != nil && !m.Unteachable && answers.Any(concern) {
		risk.Precedent = answers.About(concern, risk.Shape)
		if risk.Held = m.ByDestination && shapes.approvedDestinations(f, concern); risk.Held {
			return true
		}
	}
	var err error
	untaught := f.Eval(shapes.Untaught)
	risk.Chance, err = shapes.chance(f, untaught.Num, risk.Precedent)
	return err == nil && !untaught.Failed()
}

// Gravest returns the risk that is expected to cost most, of a rule that has been weighed.
func (m Match) Gravest() Risk {
	gravest := m.Risks[0]
	for _, risk := range m.Risks[1:] {
		if risk.Stakes*risk.Chance > gravest.Stakes*gravest.Chance {
			gravest = risk
		}
	}
	return gravest
}
