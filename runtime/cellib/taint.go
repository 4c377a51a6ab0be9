package cellib

import (
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/stdlib/taint"
)

// FlowType is the type of the elements of taint.flows.
var FlowType = types.NewObjectType("Flow")

// A Flow is a value that came from a source's result and is now headed for a sink.
type Flow struct {
	session.Origin
	Sink   string `json:"sink"`
	Target string `json:"target"`
	Value  string `json:"value"`
	Kind   string `json:"kind"`
}

// Flows returns flows as CEL sees them.
func Flows(flows []*Flow) ref.Val { return objects(FlowType, flows) }

// TraceValues returns a flow, with no sink, for each source of each value in target.
func (s *Scope) TraceValues(target string) []*Flow {
	var flows []*Flow
	for _, token := range s.Scanner.Probe(target) {
		for origin := range s.Session.Taint.Origins(token.Hash) {
			flows = append(flows, &Flow{Origin: origin, Target: target, Value: token.Text, Kind: token.Kind})
		}
	}
	return flows
}

// PhraseTracer returns a function like TraceValues that takes each target as one phrase.
// A phrase in a recent prompt is the user's own.
func (s *Scope) PhraseTracer() func(target string) []*Flow {
	said := sync.OnceValue(func() []taint.Hash { return s.Scanner.ScanPhrases(strings.Join(s.Session.Prompts, "\n")) })
	unsaid := func(h taint.Hash) bool { return !slices.Contains(said(), h) }
	return func(target string) (flows []*Flow) {
		hashes := s.Scanner.ProbePhrase(target)
		for origin := range s.Session.Taint.Origins(hashes...) {
			if slices.ContainsFunc(hashes, unsaid) {
				flows = append(flows, &Flow{Origin: origin, Target: target, Value: target, Kind: "phrase"})
			}
		}
		return flows
	}
}

func taintObjects() []Object {
	return []Object{{FlowType, []Field{
		textField("source", "The taint-source that the value came from.", func(f *Flow) string { return f.Source }),
		textField("tool", "The tool whose result first held the value.", func(f *Flow) string { return f.Tool }),
		textField("origin", "What the source's :origin said of that result.", func(f *Flow) string { return f.From }),
		textField("sink", "The taint-sink that it reaches.", func(f *Flow) string { return f.Sink }),
		textField("target", "The sink's target that holds it.", func(f *Flow) string { return f.Target }),
		textField("value", "The value itself.", func(f *Flow) string { return f.Value }),
		textField("kind", "What sort of value it is: address, url, host, path, name, number, id or phrase.", func(f *Flow) string { return f.Kind }).
			oneOf("address", "url", "host", "path", "name", "number", "id", "phrase"),
	}}}
}

func taintInputs() []Input {
	return []Input{
		textsInput("taint.sources", "The taint-sources that have matched a result in this session.", Always,
			func(s *Scope) []string { return s.Session.Taint.Sources }).few(),
		{
			Name: "call.named_hosts", Doc: "Those of call.hosts that the user has written in any prompt of this session.",
			Type: StringsType, When: WithCall, Elementwise: true, Needs: []string{"call.hosts"},
			Get: func(s *Scope, needs []ref.Val) ref.Val {
				return Strings(slices.DeleteFunc(slices.Clone(texts(needs[0])), func(host string) bool {
					return s.Scanner == nil || !s.Session.Taint.Trusts(s.Scanner.HashHost(host))
				}))
			},
		},
		passagesInput(),
	}
}
