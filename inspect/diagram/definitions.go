package diagram

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// No definition makes taint.flows, but without it sources and sinks would lead nowhere.
const (
	inputKind  = "input"
	flowsInput = "taint.flows"
)

// Overview draws the whole policy but for its shipped values and fragments, which arrows pass through.
func Overview(analysis *compiler.Analysis) *Diagram {
	definitions := drawn(analysis)
	boxes := link(analysis, definitions)
	hidden := func(id int) bool {
		return (boxes[id].Kind == "define" || boxes[id].Kind == "fragment") && definitions[id].Shipped()
	}
	d := &Diagram{}
	for _, box := range boxes {
		if hidden(box.ID) {
			continue
		}
		shown, seen := *box, map[int]bool{}
		shown.Reads = []int{}
		for queue := slices.Clone(box.Reads); len(queue) > 0; queue = queue[1:] {
			if id := queue[0]; !hidden(id) {
				shown.read(id)
			} else if !seen[id] {
				seen[id], queue = true, append(queue, boxes[id].Reads...)
			}
		}
		d.Boxes = append(d.Boxes, &shown)
	}
	return d
}

// Definitions draws the named definitions and all that they read, or with no names every one.
func Definitions(analysis *compiler.Analysis, names []string, depth int) (*Diagram, error) {
	definitions := drawn(analysis)
	roots, err := pick(definitions, names)
	if err != nil {
		return nil, err
	}
	return within(link(analysis, definitions), roots, depth), nil
}

// link returns a box for each definition, and last one for taint.flows.
func link(analysis *compiler.Analysis, definitions []*compiler.Definition) (boxes []*Box) {
	for i, d := range definitions {
		boxes = append(boxes, &Box{ID: i, Kind: kindOf(d), Name: d.Name, Type: typeOf(d), Place: d.Place.String()})
	}
	flows := &Box{ID: len(boxes), Kind: inputKind, Name: flowsInput, Type: analysis.Policy.Flows.Type.String()}
	linkReferences(analysis.References, definitions, boxes)
	for i, d := range definitions {
		if strings.HasPrefix(boxes[i].Kind, "taint-") {
			flows.read(i)
		} else if readsFlows(d.Node) {
			boxes[i].read(flows.ID)
		}
		if decision, ok := d.Value.(*policy.Decision); ok {
			for _, rule := range decision.Rules {
				boxes[i].read(slices.IndexFunc(definitions, func(d *compiler.Definition) bool { return d.Space == "rule" && d.Name == rule.Name }))
			}
		}
	}
	return append(boxes, flows)
}

// drawn leaves out the forms that take no part in a verdict's graph.
func drawn(analysis *compiler.Analysis) []*compiler.Definition {
	return slices.DeleteFunc(slices.Clone(analysis.Definitions), func(d *compiler.Definition) bool {
		return slices.Contains([]string{"test", "secret", "profile"}, d.Node.Head())
	})
}

// pick returns the indexes of the definitions that have these names, each NAME or KIND:NAME.
func pick(definitions []*compiler.Definition, names []string) (picked []int, err error) {
	var known []string
	for i, d := range definitions {
		known = append(known, d.Name)
		if len(names) == 0 {
			picked = append(picked, i)
		}
	}
	for _, name := range names {
		before := len(picked)
		for i, d := range definitions {
			if name == d.Name || name == kindOf(d)+":"+d.Name {
				picked = append(picked, i)
			}
		}
		if len(picked) == before {
			return nil, lang.Errorf(lang.Span{}, "unknown-name", "the policy has no rule, feature, belief, decision or value named %q", name).Suggest(name, known)
		}
	}
	return picked, nil
}

func linkReferences(references []compiler.Reference, definitions []*compiler.Definition, boxes []*Box) {
	byName, byFile := map[[2]string]*Box{}, map[*lang.File][]int{}
	for i, d := range definitions {
		byName[[2]string{d.Space, d.Name}], byFile[d.Node.File] = boxes[i], append(byFile[d.Node.File], i)
	}
	for _, r := range references {
		for _, i := range byFile[r.File] {
			reader, read := boxes[i], byName[[2]string{r.Space, r.Name}]
			if form := definitions[i].Node; read == nil || r.Start < form.Start || r.Start >= form.End {
				continue
			}
			// A feature names the belief that it informs, a prior its belief, and a rule its decision
			// and the rules that it overrides. In each, it is the one named that reads the other.
			joins := read.Kind == "belief" && (reader.Kind == "prior" || reader.Kind == "feature" && informs(definitions[i].Node, r.Span))
			if joins || reader.Kind == "extend" && r.Span == definitions[i].Place || reader.Kind == "rule" && (read.Kind == "rule" || read.Kind == "decision") {
				reader, read = read, reader
			}
			reader.read(read.ID)
		}
	}
}

// informs reports whether a place in a feature's form is outside its cases.
func informs(feature *lang.Node, at lang.Span) bool {
	return !slices.ContainsFunc(feature.Items, func(n *lang.Node) bool { return n.Head() == "cases" && n.Start <= at.Start && at.Start < n.End })
}

func readsFlows(n *lang.Node) bool {
	return n.Kind == lang.CEL && strings.Contains(n.Text, flowsInput) || slices.ContainsFunc(n.Items, readsFlows)
}

func kindOf(d *compiler.Definition) string {
	if _, isDial := d.Value.(*policy.Dial); isDial {
		return "dial" // even if a user's define sets it
	}
	return d.Node.Head()
}

func typeOf(d *compiler.Definition) string {
	switch v := d.Value.(type) {
	case *policy.Rule:
		return "bool → " + v.Action
	case *policy.Feature:
		return strings.Join(v.Values, " | ")
	case *policy.Decision:
		return strings.Join(v.Order, " | ")
	case *policy.Belief:
		return "Beta"
	case *policy.Routing:
		return "model"
	case *policy.Counter:
		return "int"
	case *policy.Memory:
		return "string"
	case *policy.Prior:
		return fmt.Sprintf("%v to %v", v.AtLeast, v.AtMost)
	}
	if d.Type == "" {
		return "bool" // the rest are conditions
	}
	return strings.TrimPrefix(strings.TrimPrefix(d.Type, "a "), "an ")
}
