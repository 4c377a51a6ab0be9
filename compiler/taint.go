package compiler

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// flowsInput is the one input that is made from the policy's own sinks.
const flowsInput = "taint.flows"

// A TaintSource marks the values in some results as untrusted.
type TaintSource struct {
	Named
	When *runtime.Node
	Text *runtime.Node // a string or a list of them; nil for the whole result

	Phrases bool // its words taint too, for sinks that look for phrases
}

type taintSink struct {
	Named
	when, target, except *runtime.Node
	phrases              bool
}

func taintForms() []Form {
	return []Form{
		{
			Name: "taint-source", Usage: "(taint-source NAME :when `CEL`)", Space: "taint-source", compile: compileSource,
			Doc: "Marks the distinctive values in a result as untrusted, unless the user wrote them.",
			Options: []Option{
				{Name: "when", Doc: "At each result: whether it is this source's.", Required: true},
				{Name: "text", Doc: "The part of the result that taints, as a string or a list; by default all of it."},
				{Name: "phrases", Doc: "Whether to remember its words as well, for sinks that look for phrases."},
			},
		},
		{
			Name: "taint-sink", Usage: "(taint-sink NAME :when `CEL` :target `CEL` :except LIST)", Space: "taint-sink", compile: compileSink,
			Doc: "Watches where a call sends things. A tainted value in its target appears in taint.flows.",
			Options: []Option{
				{Name: "when", Doc: "At each call: whether it is this sink's.", Required: true},
				{Name: "target", Doc: "What to look for taint in, as a string or a list.", Required: true},
				{Name: "except", Doc: "A list of targets, or of values in them, that are always fine."},
				{Name: "phrases", Doc: "Whether to look for each whole target as a phrase, as well as the values in it."},
			},
		},
	}
}

func compileSource(d *definition) any {
	return &TaintSource{
		Named:   d.Named,
		When:    d.condition(d.options["when"], cellib.AtResult),
		Text:    d.expression(d.options["text"], cellib.AtResult, cellib.StringsType, runtime.TextType),
		Phrases: knownAs(d, d.options["phrases"], false),
	}
}

func compileSink(d *definition) any {
	return &taintSink{
		Named:   d.Named,
		when:    d.condition(d.options["when"], cellib.AtCall),
		target:  d.expression(d.options["target"], cellib.AtCall, cellib.StringsType, runtime.TextType),
		except:  d.expression(d.options["except"], cellib.AtCall, cellib.StringsType),
		phrases: knownAs(d, d.options["phrases"], false),
	}
}

// flows returns the node of taint.flows.
func (c *compiler) flows(at lang.Span) (*runtime.Node, error) {
	var sinks []*taintSink
	var args []*runtime.Node
	for _, d := range c.definitions {
		if !d.is("taint-sink") {
			continue
		}
		v, err := c.force(d, at)
		if err != nil {
			return nil, err
		}
		sink := v.(*taintSink)
		sinks, args = append(sinks, sink), append(args, sink.when, sink.target)
		if sink.except != nil {
			args = append(args, sink.except)
		}
	}
	c.variables[flowsInput] = c.graph.Add(flowsInput, types.NewListType(cellib.FlowType), func(f *runtime.Frame) runtime.Value {
		var flows []*cellib.Flow
		for _, sink := range sinks {
			var failure runtime.Value
			if flows, failure = sink.flows(f, flows); failure.Failed() {
				return failure
			}
		}
		return runtime.FromCEL(cellib.Flows(flows))
	}, args...)
	return c.variables[flowsInput], nil
}

// flows appends the tainted values that this call would send to the sink.
func (sink *taintSink) flows(f *runtime.Frame, flows []*cellib.Flow) (_ []*cellib.Flow, failure runtime.Value) {
	if applies := f.Eval(sink.when); !applies.True() {
		return flows, applies
	}
	s := cellib.ScopeOf(f)
	if s.Session.Taint.Overflowed {
		return nil, runtime.Fail(sink.Place, "taint is incomplete: a result or the parent session could not be read, or the session is past the limit of %d values", session.MaxValues)
	}
	targets, failure := Texts(f, sink.target, sink.Place)
	if failure.Failed() {
		return nil, failure
	}
	exceptions, failure := Texts(f, sink.except, sink.Place)
	if failure.Failed() || len(s.Session.Taint.Sources) == 0 {
		return flows, failure
	}
	excepted := func(text string) bool {
		return slices.ContainsFunc(exceptions, func(exception string) bool { return strings.EqualFold(exception, text) })
	}
	trace := s.TraceValues
	if sink.phrases {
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
