package compiler

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
)

func TestScriptValues(t *testing.T) {
	for source, want := range map[string]string{
		`(list (+ 9223372036854775807 1) (- -9223372036854775808) (* -1 -9223372036854775808))`:                         `(9.223372036854776e+18 9.223372036854776e+18 9.223372036854776e+18)`,
		`(list (and) (or) (and false (error "x")) (or true 1) (fold and (list true false)))`:                            `(true false false true false)`,
		`(define and (lambda (a b) b)) (and false 2)`:                                                                   `2`,
		`(list (text "a" (quote b) 12345 " " 0.012345 " " 1234.5678 " " true) (length "né😀"))`:                          `("ab12345 0.0123 1235 true" 3)`,
		`(map percent (list 0 0.0001 0.004 0.426 0.996 0.99999 1))`:                                                     `("0%" "<0.1%" "0.4%" "43%" "99.6%" ">99.9%" "100%")`,
		`(weights (apply mixture-measure (map (lambda (w) (list w (measure unit :uniform))) (list 1 3))))`:              `(0.25 0.75)`,
		`(list (apply list 1 (list (list 2) (quote x))) (apply if (list false 1 2)) (apply apply + (list (list 1 2))))`: `((1 (2) x) 2 3)`,
		`(list (nth (list 5 6) 1.0) (range 2.0) (range -1) (* -1 0.0) (/ 6 3))`:                                         `(6 (0 1) () 0.0 2.0)`,
		`(define + 1) (define eu 2) (define map 3) (value (measure unit :uniform) (space :finite 4) *)`:                 `2.0`,
		`(list (map list (range 2)) (fold list (range 3)) (list))`:                                                      `(((0) (1)) ((0 1) 2) ())`,
		`(define x (define y 2)) (* x y)`:                                                                               `4`,
	} {
		got, err := RunScript("test.bdsl", []byte(source), ScriptOptions{})
		require.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
}

func TestScriptErrors(t *testing.T) {
	for source, want := range map[string]string{
		`(+ 1 (lenght (list)))`:                         `1:7: unknown name "lenght"`,
		`(define f (lambda (n) (f n))) (f 1)`:           `1:24: "f" is not defined yet`,
		`(+ 1 (eu 2 3 4))`:                              `1:6: expected a measure, not a number`,
		`(eu (measure unit :uniform) 1 (lambda (h) h))`: `1:1: the function takes 1 argument, but was given 2`,
		`(map (lambda (x) (log x)) (list -2))`:          `1:18: (log -2) is undefined`,
		`(< (/ 0 0) 1)`:                                 `1:4: (/ 0 0) is undefined`,
		`(measure unit :bta 1 1)`:                       `1:15: unknown kind of measure "bta"`,
		`(map if (list))`:                               `1:6: if is a form`,
		`(nth (list 1) 0.5)`:                            `1:1: expected a whole number`,
		`(and true 1)`:                                  `1:1: expected a boolean, not a number`,
		"(+ 1 `2`)":                                     `1:6: CEL reads an event`,
		`; nothing`:                                     `1:1: the script has no expression`,
		`(condition (measure unit :uniform) (kernel unit unit (lambda (p) (lambda (o) -Inf))) 0)`: `1:1: the observation has probability zero`,
		`(define k (kernel unit unit (lambda (p) (lambda (o) (if (= o (< p 0.4)) 0 -Inf)))))
(condition (condition (measure unit :uniform) k true) k false)`: `2:1: the observation has probability zero`,
	} {
		_, err := RunScript("test.bdsl", []byte(source), ScriptOptions{})
		assert.ErrorContains(t, err, "test.bdsl:"+want, source)
	}
}

func TestRunawayProgramsAreStopped(t *testing.T) {
	const doubled = `(fold-init (lambda (x i) (list x x)) 1 (range 80))`
	for name, source := range map[string]string{
		"self-application": `((lambda (f) (f f)) (lambda (f) (f f)))`,
		"tower":            `(let twice (lambda (f) (lambda (x) (f (f x)))) ((((((twice twice) twice) twice) twice) (lambda (x) (+ x 1))) 0))`,
		"huge range":       `(range 1e18)`,
		"doubled list":     `(fold-init (lambda (xs i) (append xs xs)) (list 1) (range 80))`,
		"doubled text":     `(fold-init (lambda (s i) (text s s)) "ab" (range 80))`,
		"printed tree":     doubled,
		"compared tree":    `(= ` + doubled + doubled + `)`,
		"deep list":        `(fold-init (lambda (x i) (list x)) 1 (range 100000))`,
		"doubled mixture":  `(mean (fold-init (lambda (m i) (mixture-measure (1 m) (1 m))) (measure unit :uniform) (range 80)))`,
		"huge product":     `(expect (product-measure (map (lambda (i) (measure (space :finite 0 1) :uniform)) (range 60))) first)`,
		"inside integral":  `(expect (product-measure (measure unit :uniform) (measure unit :uniform)) (lambda (v) (+ (exp (fold * v)) (length (range 100000)))))`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := RunScript("test.bdsl", []byte(source), ScriptOptions{})
			faults, ok := errors.AsType[lang.Diagnostics](err)
			require.True(t, ok, "%v", err)
			assert.Equal(t, "limit", faults[0].Code)
		})
	}
	_, err := lower(&runtime.Graph{}, `(filter (lambda (i) (< i x)) (range 80))`, map[string]float64{"x": 0})
	assert.ErrorContains(t, err, "too long")
}

func TestLongScriptsRun(t *testing.T) {
	var source strings.Builder
	source.WriteString("(define n0 0)\n")
	for i := range 30_000 {
		fmt.Fprintf(&source, "(define n%d (min 1e9 (+ n%d 1)))\n", i+1, i)
	}
	assert.EqualValues(t, 30_000, scriptValue(t, source.String()))
}

func TestTheShippedKindOfDecisionLowersToPlainArithmetic(t *testing.T) {
	inputs := map[string]float64{"a": 2, "b": 2, "cost": 1, "aversion": 1, "q": 0.02}
	lowered, err := lower(&runtime.Graph{}, askSource, inputs)
	require.NoError(t, err)
	assert.InDelta(t, 0.08, lowered.run(inputs), 1e-12)
	used := map[*runtime.Node]bool{}
	var visit func(n *runtime.Node)
	visit = func(n *runtime.Node) {
		if _, constant := n.Constant(); !constant && !used[n] {
			used[n] = true
			assert.NotContains(t, []string{"exp", "log"}, n.Op)
			for _, arg := range n.Args {
				visit(arg)
			}
		}
	}
	visit(lowered.value.(*runtime.Node))
	assert.Less(t, len(used), 60)
}

const askSource = `(ask-utility (measure unit :beta a b) (gate-preference cost aversion 0 0) q)`

func BenchmarkAskUtility(b *testing.B) {
	inputs := map[string]float64{"a": 2, "b": 2, "cost": 1, "aversion": 1, "q": 0.02}
	lowered, err := lower(&runtime.Graph{}, askSource, inputs)
	require.NoError(b, err)
	for b.Loop() {
		lowered.run(inputs)
	}
}

func TestIntegralsOverUnknownParameters(t *testing.T) {
	inputs := map[string]float64{"a": 3, "b": 0.8}
	for source, tolerance := range map[string]float64{
		`(expect (measure unit :beta a b) log)`:                                                                                                              1e-6,
		`(expect (measure unit :beta 2 2) (lambda (p) (max 0 (- p b))))`:                                                                                     1e-3,
		`(expect (measure (space :euclidean 1) :gaussian a b) exp)`:                                                                                          1e-6,
		`(expect (measure (space :positive-reals) :gamma a b) sqrt)`:                                                                                         1e-6,
		`(mean (condition (measure unit :beta a b) (kernel unit unit (lambda (p) (lambda (o) (* o p)))) b))`:                                                 1e-6,
		`(variance (condition (mixture-measure (a (measure unit :beta a b)) (1 (measure unit :uniform))) bernoulli (> a b)))`:                                1e-12,
		`(nth (mean (condition (measure (space :simplex 2) :dirichlet (space :finite 3 4) a b) (kernel (space :simplex 2) (space :finite 3 4) first) a)) 0)`: 1e-12,
	} {
		lowered, err := lower(&runtime.Graph{}, source, inputs)
		require.NoError(t, err, source)
		assert.InDelta(t, scriptValue(t, "(define a 3) (define b 0.8)"+source), lowered.run(inputs), tolerance, source)
	}
}

func TestValuesFromCEL(t *testing.T) {
	inputs := map[string]struct {
		typ   *types.Type
		value ref.Val
	}{
		"int": {types.IntType, types.Int(2)}, "nan": {types.DoubleType, types.Double(math.NaN())},
		"yes": {types.BoolType, types.True}, "word": {types.StringType, types.String("b")},
		"dyn-int": {types.DynType, types.Int(2)}, "dyn-word": {types.DynType, types.String("b")},
		"broken":  {types.IntType, types.NewErr("no such key")},
		"strings": {types.NewListType(types.StringType), types.NewStringList(types.DefaultTypeAdapter, []string{"a"})},
	}
	for source, want := range map[string]string{
		"(* `int` `dyn-int` 0.5)":             "2",
		"(if (= `dyn-int` 2.0) `word` \"z\")": "b",
		"(= `dyn-word` 2)":                    "false",
		"(text `word` `int` `strings` `yes`)": `b2["a"]true`,
		"(if `yes` `strings` `strings`)":      "[a]",
		"(lookup table `word`)":               "20",
		"((if `yes` + -) 5 `int`)":            "7",
		"(or `yes` (> `broken` 1))":           "true",
		"(+ 1 `dyn-word`)":                    "fails: test.bdsl:1:1: expected a number, not a CEL string",
		"(if `dyn-int` 1 2)":                  "fails: test.bdsl:1:1: expected a boolean, not a CEL int",
		"(not (< `nan` 1))":                   "fails: test.bdsl:1:6: (< NaN 1) is undefined",
		"(do `broken` 1 2)":                   "fails: no such key",
		"(* 0 `broken`)":                      "fails: no such key",
		"(if (> `broken` 1) 3 3)":             "fails: no such key",
		"(and (> `broken` 1) false)":          "fails: no such key",
		"(exp (log (- `int`)))":               "fails: test.bdsl:1:1: (exp of log -2) is undefined",
		"(+ 1 (if `yes` (error `word`) 2))":   "fails: test.bdsl:1:16: b",
		"(cond ((not `yes`) 1))":              "fails: test.bdsl:1:1: no clause of cond is true, and there is no else",
		"(nth (list 1 2) `int`)":              "fails: test.bdsl:1:1: the index is not a whole number from 0 to 1",
		"(if `yes` 1 (+ 1 \"a\"))":            "test.bdsl:1:13: expected a number, not a string",
		"(+ 1 (if `yes` 1 `word`))":           "test.bdsl:1:1: expected a number, not a string",
		"(+ 1 `strings`)":                     "test.bdsl:1:1: expected a number, not a CEL list(string)",
		"(range `int`)":                       "test.bdsl:1:1: this must not depend on the event or a dial",
		"(= `word` (quote b))":                "test.bdsl:1:1: a symbol never equals a string, or anything else from CEL",
	} {
		g := &runtime.Graph{}
		e := newEvaluator(g)
		e.cel = func(n *lang.Node) (partial.Value, error) {
			return g.Add(n.Text, inputs[n.Text].typ, func(*runtime.Frame) runtime.Value { return runtime.FromCEL(inputs[n.Text].value) }), nil
		}
		file, _ := lang.Parse("test.bdsl", []byte(source))
		v, err := e.eval(file.Forms[0], (*scope)(nil).bind("table", partial.Map{"a": 10.0, "b": 20.0}))
		if err != nil {
			assert.EqualError(t, err, want, source)
			continue
		}
		got := loweredExpression{g, v}.run(nil)
		if fault, failed := got.(*runtime.Fault); failed {
			got = "fails: " + fault.Error()
		}
		assert.Equal(t, want, fmt.Sprint(got), source)
	}
}

func TestFreeNames(t *testing.T) {
	file, _ := lang.Parse("test.bdsl", []byte(`(lambda (x) (let y (f x a) (list y (quote q) (space :finite lit (g b))
		(cond (c x) (else d)) (apply space :finite lit2 e) (measure h :beta i 1) (kernel j j2 k :family normal l)
		(mixture-measure (m n)) (feature name o) (effector ring (parameters (v number))) (let y y y) (mean mean))))`))
	var names []string
	for _, n := range newEvaluator(&runtime.Graph{}).freeNames(file.Forms[0]) {
		names = append(names, n.Text)
	}
	assert.Equal(t, "f a g b c d e h i j j2 k l m n o mean", strings.Join(names, " "))
}

func FuzzScript(f *testing.F) {
	for _, v := range readVectors[struct{ Source string }](f, "language.jsonl") {
		f.Add(v.Source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := RunScript("test.bdsl", []byte(source), ScriptOptions{JSON: true}); err != nil {
			assert.ErrorAs(t, err, new(lang.Diagnostics))
		}
		// The same text with two common names unknown takes the paths that build a graph.
		inputs := map[string]float64{"a": 1, "x": 0.5}
		if lowered, err := lower(&runtime.Graph{}, "(do "+source+"\n)", inputs); err == nil {
			if _, isList := lowered.value.(partial.List); !isList {
				lowered.run(inputs)
			}
		}
	})
}
