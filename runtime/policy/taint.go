package policy

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A TaintSource marks the values in some results as untrusted.
type TaintSource struct {
	Named
	When   *runtime.Node
	Text   *runtime.Node // a string or a list of them; nil for the whole result
	Origin *runtime.Node // a string; may be nil

	Phrases  bool // its words taint too, for sinks that look for phrases
	Passages bool // its words are kept in order, for attribution
}

// A TaintSink watches where a call sends things.
type TaintSink struct {
	Named
	When, Target *runtime.Node
	Except       *runtime.Node // may be nil

	Phrases bool // it looks for each whole target, in place of the values in it
}

// FlowsNode returns the node that lists the tainted values that a call would send to any of sinks.
func FlowsNode(g *runtime.Graph, name string, sinks []*TaintSink) *runtime.Node {
	var args []*runtime.Node
	for _, sink := range sinks {
		args = append(args, sink.When, sink.Target)
		if sink.Except != nil {
			args = append(args, sink.Except)
		}
	}
	return g.Add(name, types.NewListType(cellib.FlowType), func(f *runtime.Frame) runtime.Value {
		var flows []*cellib.Flow
		for _, sink := range sinks {
			var failure runtime.Value
			if flows, failure = sink.flows(f, flows); failure.Failed() {
				return failure
			}
		}
		return runtime.FromCEL(cellib.Flows(flows))
	}, args...)
}

// flows appends the tainted values that this call would send to the sink.
func (sink *TaintSink) flows(f *runtime.Frame, flows []*cellib.Flow) (_ []*cellib.Flow, failure runtime.Value) {
	if applies := f.Eval(sink.When); !applies.True() {
		return flows, applies
	}
	s := cellib.ScopeOf(f)
	if s.Session.Taint.Overflowed {
		return nil, runtime.Fail(nil, "this session's taint is incomplete, since part of it was lost, too large or in a parent that is unknown; a new session starts clean")
	}
	targets, failure := Texts(f, sink.Target, sink.Place)
	if failure.Failed() {
		return nil, failure
	}
	exceptions, failure := Texts(f, sink.Except, sink.Place)
	if failure.Failed() || len(s.Session.Taint.Sources) == 0 {
		return flows, failure
	}
	excepted := func(text string) bool {
		return slices.ContainsFunc(exceptions, func(exception string) bool { return strings.EqualFold(exception, text) })
	}
	trace := s.TraceValues
	if sink.Phrases {
		phrase := s.PhraseTracer()
		trace = func(target string) []*cellib.Flow { return append(phrase(target), s.TraceValues(target)...) }
	}
	for _, target := range targets {
		if err := f.Deadline.Spend(cellib.ReadingWork(len(target))); err != nil {
			return nil, runtime.Fail(sink.Place, "%v", err)
		}
		if excepted(target) {
			continue
		}
		for _, flow := range trace(target) {
			flow.Sink = sink.Name
			if !excepted(flow.Value) {
				flows = append(flows, flow)
			}
		}
	}
	return flows, runtime.Value{}
}

// Texts evaluates a node that gives a string or a list of them. A nil node gives none.
func Texts(f *runtime.Frame, node *runtime.Node, at lang.Span) (_ []string, failure runtime.Value) {
	if node == nil {
		return nil, runtime.Value{}
	}
	v := f.Eval(node)
	if v.Failed() {
		return nil, v
	}
	texts, ok := cellib.StringsOf(v.CEL())
	if !ok {
		return nil, runtime.Fail(at, "expected a string or a list of strings")
	}
	return texts, runtime.Value{}
}
