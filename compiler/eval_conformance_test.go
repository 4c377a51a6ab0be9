package compiler

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
)

func readVectors[T any](t testing.TB, name string) []T {
	data, err := os.ReadFile("testdata/conformance/" + name)
	require.NoError(t, err)
	var vectors []T
	for line := range strings.Lines(string(data)) {
		var v T
		require.NoError(t, json.Unmarshal([]byte(line), &v))
		vectors = append(vectors, v)
	}
	require.NotEmpty(t, vectors)
	return vectors
}

// scriptValue runs a script and decodes its JSON.
func scriptValue(t testing.TB, source string) any {
	t.Helper()
	text, err := RunScript("test.bdsl", []byte(source), ScriptOptions{JSON: true})
	require.NoError(t, err, source)
	var v any
	require.NoError(t, json.Unmarshal([]byte(text), &v), text)
	return v
}

// assertNear compares JSON values, with a tolerance on numbers at any depth.
func assertNear(t testing.TB, want, got any, tolerance float64, label string) {
	t.Helper()
	switch want := want.(type) {
	case float64:
		assert.InDelta(t, want, got, tolerance, label)
	case []any:
		require.Len(t, got, len(want), label)
		for i := range want {
			assertNear(t, want[i], got.([]any)[i], tolerance, fmt.Sprintf("%s[%d]", label, i))
		}
	default:
		assert.Equal(t, want, got, label)
	}
}

func TestLanguageVectors(t *testing.T) {
	type vector struct {
		ID, Source, Why string
		Want            any
		Tol             float64
		Error           bool
	}
	for _, v := range readVectors[vector](t, "language.jsonl") {
		t.Run(v.ID, func(t *testing.T) {
			if v.Error {
				_, err := RunScript("test.bdsl", []byte(v.Source), ScriptOptions{})
				require.ErrorContains(t, err, "test.bdsl:", v.Why)
				return
			}
			assertNear(t, v.Want, scriptValue(t, v.Source), v.Tol, "value")
		})
	}
}

type vectorFeature struct {
	Name   string
	Values []string
}

type vectorCounts struct {
	Ctx    []string
	N1, N0 float64
}

type vectorPrior struct{ Alpha, Beta, Edge float64 }

func quoted(context []string) string { return "(quote (" + strings.Join(context, " ") + "))" }

func beliefSource(features []vectorFeature, prior vectorPrior, counts []vectorCounts) string {
	var declared, rows string
	for _, f := range features {
		declared += fmt.Sprintf(" (feature %s (space :finite %s))", f.Name, strings.Join(f.Values, " "))
	}
	for _, row := range counts {
		rows += fmt.Sprintf(" (list %s %v %v)", quoted(row.Ctx), row.N1, row.N0)
	}
	return fmt.Sprintf("(with-counts (structure-average (list%s) (measure unit :beta %v %v) %v) (list%s))",
		declared, prior.Alpha, prior.Beta, prior.Edge, rows)
}

// decisionSource yields the figures named in decisionFigures, given the dials and two measures.
const decisionSource = `
(let pref (gate-preference cost lambda expected_repeats (* w_time exp_time))
  (let utility (lambda (action)
                 (cond ((= action (quote proceed)) (proceed-utility))
                       ((= action (quote block)) (block-utility wanted pref unsafe harm))
                       (else (ask-utility wanted pref q))))
    (list (mean wanted) (variance wanted) (mean unsafe)
          (utility (quote block)) (ask-utility wanted pref 0) (utility (quote ask))
          (argmax utility (quote (proceed block ask))))))`

var decisionFigures = []string{"p_approve", "var_approve", "p_unsafe", "eu_block", "voi", "eu_ask", "action"}

func TestDecisionVectors(t *testing.T) {
	t.Parallel()
	type vector struct {
		ID       string
		Features []vectorFeature
		Prior    vectorPrior
		Counts   []vectorCounts
		Harm     struct {
			Features []vectorFeature
			Counts   []vectorCounts
		}
		Queries []struct {
			Ctx     []string
			HarmCtx []string `json:"harm_ctx"`
			Dials   map[string]float64
			Want    map[string]any
		}
		Edges     any `json:"want_edges"`
		HarmEdges any `json:"want_harm_edges"`
	}
	for _, v := range readVectors[vector](t, "decisions.jsonl") {
		t.Run(v.ID, func(t *testing.T) {
			wanted, unsafe := beliefSource(v.Features, v.Prior, v.Counts), beliefSource(v.Harm.Features, v.Prior, v.Harm.Counts)
			assertEdges(t, v.Features, v.Edges, wanted)
			assertEdges(t, v.Harm.Features, v.HarmEdges, unsafe)
			for _, q := range v.Queries {
				harm := "(measure (space :finite 0) :uniform)"
				if q.Want["p_unsafe"] != nil {
					harm = fmt.Sprintf("(belief-at %s %s)", unsafe, quoted(q.HarmCtx))
				}
				source := fmt.Sprintf("(let wanted (belief-at %s %s) (let unsafe %s %s))", wanted, quoted(q.Ctx), harm, decisionSource)
				var defines string
				for name, value := range q.Dials {
					defines += fmt.Sprintf("(define %s %v)\n", name, value)
				}
				lowered, err := lower(&runtime.Graph{}, source, q.Dials)
				require.NoError(t, err)
				for way, got := range map[string]any{"script": scriptValue(t, defines+source), "graph": lowered.run(q.Dials)} {
					for i, figure := range decisionFigures {
						if q.Want[figure] != nil {
							assertNear(t, q.Want[figure], got.([]any)[i], 1e-9, way+" "+figure)
						}
					}
				}
			}
		})
	}
}

func assertEdges(t *testing.T, features []vectorFeature, want any, belief string) {
	if byName, ok := want.(map[string]any); ok {
		ordered := []any{}
		for _, f := range features {
			ordered = append(ordered, byName[f.Name])
		}
		want = ordered
	}
	if want != nil {
		assertNear(t, want, scriptValue(t, "(edge-probabilities "+belief+")"), 1e-9, "edges")
	}
}

// A loweredExpression is an expression compiled with some numbers as inputs of the graph.
type loweredExpression struct {
	graph *runtime.Graph
	value partial.Value
}

func lower(g *runtime.Graph, source string, inputs map[string]float64) (loweredExpression, error) {
	file, faults := lang.Parse("test.bdsl", []byte(source))
	if faults.Failed() {
		return loweredExpression{}, faults
	}
	var s *scope
	for name := range inputs {
		s = s.bind(name, g.Add("input "+name, runtime.NumberType, func(f *runtime.Frame) runtime.Value {
			return runtime.Number(f.Scope().(map[string]float64)[name])
		}))
	}
	v, err := newEvaluator(g).eval(file.Forms[0], s)
	return loweredExpression{g, v}, err
}

// run returns the value as JSON would decode it, with a *runtime.Fault for each failure.
func (l loweredExpression) run(inputs map[string]float64) any {
	if items, ok := l.value.(partial.List); ok {
		values := []any{}
		for _, item := range items {
			values = append(values, loweredExpression{l.graph, item}.run(inputs))
		}
		return values
	}
	node, err := partial.Lift(l.graph, l.value)
	if err != nil {
		return err
	}
	frame := l.graph.Frame(inputs)
	defer frame.Release()
	v := frame.Eval(node)
	if v.Failed() {
		return v.Fault()
	}
	return v.CEL().Value()
}
