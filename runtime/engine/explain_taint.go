package engine

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A TaintPath is the way by which some values came from the result of an earlier call into this one.
type TaintPath struct {
	Values  []string `json:"values"`
	Tool    string   `json:"tool"`
	Call    string   `json:"call"` // its id
	Sources []Placed `json:"sources"`
	Sinks   []Placed `json:"sinks"`
}

// Placed is the name of a definition and its place, which is "" if the policy no longer has it.
type Placed struct {
	Name  string `json:"name"`
	Place string `json:"place"`
}

// Limits on what is shown of taint. A pasted page can hold thousands of values.
const (
	maxTaintValues = 24
	maxTaintLength = 200
)

// taintPaths sums up taint.flows, which has an item for each value, source and sink.
func (t *turn) taintPaths() (paths []TaintPath) {
	// Alone, a password or a part of a key looks like any word, so it is masked where it stands.
	input, hasSecret := t.masker().MaskJSON(t.event.Input)
	visible := strings.ToLower(cellib.Flatten(input))
	var byValue []TaintPath
	items, _ := cellib.Items(t.frame.Eval(t.policy.Flows).CEL())
	for _, item := range items {
		flow := item.Value().(*cellib.Flow)
		value := safetext.Cut(t.sentence(flow.Value), maxTaintLength)
		if hasSecret && !strings.Contains(visible, strings.ToLower(flow.Value)) {
			value = "a value in or near a secret"
		}
		i := slices.IndexFunc(byValue, func(p TaintPath) bool { return p.Call == flow.Call && p.Values[0] == value })
		if i < 0 {
			if len(byValue) == maxTaintValues {
				break
			}
			i, byValue = len(byValue), append(byValue, TaintPath{Values: []string{value}, Tool: flow.Tool, Call: flow.Call})
		}
		source, sink := Placed{Name: flow.Source}, Placed{Name: flow.Sink}
		if found := policy.Find(t.policy.Sources, flow.Source); found != nil {
			source.Place = found.Place.String()
		}
		for _, found := range t.policy.Sinks {
			if found.Name == flow.Sink {
				sink.Place = found.Place.String()
			}
		}
		byValue[i].Sources, byValue[i].Sinks = including(byValue[i].Sources, source), including(byValue[i].Sinks, sink)
	}
	for _, path := range byValue {
		i := slices.IndexFunc(paths, func(p TaintPath) bool {
			return p.Call == path.Call && slices.Equal(p.Sources, path.Sources) && slices.Equal(p.Sinks, path.Sinks)
		})
		if i < 0 {
			paths = append(paths, path)
		} else {
			paths[i].Values = append(paths[i].Values, path.Values...)
		}
	}
	return paths
}

func including(list []Placed, item Placed) []Placed {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
