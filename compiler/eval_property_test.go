package compiler

import (
	"flag"
	"fmt"
	"math"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/bdsl-lang/bdsl/runtime"
)

// expressionGrammar lists the productions of each type. Every expression of it is well typed.
var expressionGrammar = map[string][]string{
	"NUM": {
		"x", "y", "0", "1", "2.5", "-1",
		"(+ NUM NUM)", "(- NUM NUM)", "(* NUM NUM)", "(/ NUM NUM)", "(- NUM)", "(max NUM NUM)", "(min NUM NUM)", "(abs NUM)",
		"(exp (log NUM))", "(log NUM)", "(sqrt NUM)", "(if TEST NUM NUM)", "(cond (TEST NUM) (TEST NUM))", `(if TEST NUM (error "no"))`,
		"(let x NUM (+ x NUM))", "(nth LIST NUM)", "(fold-init + 0 LIST)", "(length LIST)", "(FUNC NUM)",
		"(mean MEASURE)", "(variance MEASURE)", "(expect MEASURE FUNC)", "(predictive MEASURE bernoulli TEST)",
		"(voi MEASURE bernoulli (space :finite 0 1) (lambda (p a) (* a (- p y))) (list 0 1))",
	},
	"TEST": {
		"(< x y)", "(> x 0)", "(= y 1)", "true", "false", "(<= 1 x)",
		"(< NUM NUM)", "(>= NUM NUM)", "(and TEST TEST)", "(or TEST TEST)", "(not TEST)", "(if TEST TEST TEST)", "(= LIST LIST)",
		"(= (if TEST (quote a) 1) (quote a))",
	},
	"LIST": {
		"(list)", "(list x)", "(list y 1)", "(range 3)", "(list x y 2)", "(list 0)",
		"(list NUM NUM)", "(if TEST LIST LIST)", "(map FUNC LIST)", "(filter (lambda (x) TEST) LIST)", "(append LIST LIST)",
	},
	"FUNC": {
		"-", "+", "(lambda (p) (* p p))", "(lambda (p) (+ p x))", "(lambda (p) (* y p p p))", "(lambda (p) y)",
		"(if TEST FUNC FUNC)", "(lambda (p) (if TEST p (* p p)))",
	},
	"MEASURE": {
		"(measure unit :uniform)", "(measure unit :beta 2 3)", "(measure unit :beta (+ 1 (abs x)) 2)", "(measure unit :beta x y)",
		"(measure (space :finite 0 0.5 1) :categorical (abs x) 1 (abs y))", "(measure (space :finite 0.25 1) :uniform)",
		"(condition MEASURE bernoulli TEST)", "(if TEST MEASURE MEASURE)", "(mixture-measure ((abs x) MEASURE) (1 MEASURE))",
	},
}

const leafProductions = 6 // the first of each type, which hold no further type

func drawExpression(t *rapid.T, types *regexp.Regexp, typ string, depth int) string {
	productions := expressionGrammar[typ]
	if depth == 0 {
		productions = productions[:leafProductions]
	}
	// Rapid favours small indices, so count from the end, where the compound productions are.
	production := productions[len(productions)-1-rapid.IntRange(0, 1<<20).Draw(t, typ)%len(productions)]
	return types.ReplaceAllStringFunc(production, func(typ string) string { return drawExpression(t, types, typ, depth-1) })
}

func TestOptimisedNaiveAndFoldedEvaluationAgree(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(value))
			t.Cleanup(func() { require.NoError(t, f.Value.Set(f.DefValue)) })
		}
	}
	types := regexp.MustCompile(`[A-Z]{3,}`)
	input := rapid.SampledFrom([]float64{1, 0, 2, 0.3, -1, 7.5})
	rapid.Check(t, func(t *rapid.T) {
		source := drawExpression(t, types, "NUM", rapid.IntRange(2, 4).Draw(t, "depth"))
		inputs := map[string]float64{"x": input.Draw(t, "x"), "y": input.Draw(t, "y")}
		evaluate := func(g *runtime.Graph, source string, inputs map[string]float64) (value float64, ok bool) {
			lowered, err := lower(g, source, inputs)
			if err != nil {
				return 0, false
			}
			value, ok = lowered.run(inputs).(float64)
			return value, ok
		}
		optimised, optimisedOK := evaluate(&runtime.Graph{}, source, inputs)
		naive, naiveOK := evaluate(&runtime.Graph{Naive: true}, source, inputs)
		folded, foldedOK := evaluate(&runtime.Graph{}, fmt.Sprintf("(let x %v (let y %v %s))", inputs["x"], inputs["y"], source), nil)
		agree := func(a, b float64) bool { return a == b || math.Abs(a-b) <= 1e-9*max(1, math.Abs(a)) }

		require.Equal(t, naiveOK, optimisedOK, source)
		require.True(t, agree(naive, optimised), "%s: naive %v, optimised %v", source, naive, optimised)
		// Folding is strict and a graph is lazy, so only folding fails on a value that is never used.
		if foldedOK {
			require.True(t, optimisedOK, source)
			require.True(t, agree(folded, optimised), "%s: folded %v, optimised %v", source, folded, optimised)
		}
	})
}
