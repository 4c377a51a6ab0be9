package celgraph

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

var variables = map[string]*types.Type{"j": types.DynType, "s": types.StringType, "l": cellib.StringsType}

// inputs resolves each variable to its value in the frame's scope.
type inputs struct{ *runtime.Graph }

func (in inputs) Variable(name string, _ lang.Span) (*runtime.Node, error) {
	if variables[name] == nil {
		return nil, nil
	}
	return in.Add(name, variables[name], func(f *runtime.Frame) runtime.Value {
		return runtime.FromCEL(cellib.Value(f.Scope().(map[string]any)[name]))
	}), nil
}
func (inputs) Fragment(string, lang.Span) (*Fragment, error) { return nil, nil }
func (inputs) HasFragment(string, lang.Span) bool            { return false }
func (inputs) Names(string) []string                         { return nil }

func madeUp(random *rand.Rand) map[string]any {
	word := func() string { return []string{"", "a", "ab", "s", "Aéb", "éb"}[random.IntN(6)] }
	words, items := []string{}, []any{}
	for range random.IntN(4) {
		words, items = append(words, word()), append(items, word())
	}
	j := map[string]any{"s": word(), "l": items, "n": float64(random.IntN(3)) / 2, "flag": random.IntN(2) == 0, "a": map[string]any{"b": word()}}
	odd := []any{nil, true, 1.0, word(), []any{word(), 1.0, true}, []any{[]any{word()}}, map[string]any{word(): word()}}
	if key := []string{"s", "l", "n", "flag", "a"}[random.IntN(5)]; random.IntN(3) == 0 {
		delete(j, key)
	} else if random.IntN(2) == 0 {
		j[key] = odd[random.IntN(len(odd))]
	}
	return map[string]any{"j": j, "s": word(), "l": words}
}

// Each expression gives what cel-go's own interpreter does, and fails where that does.
func TestTermsAgreeWithTheInterpreter(t *testing.T) {
	var declared []cel.EnvOption
	for name, typ := range variables {
		declared = append(declared, cel.Variable(name, typ))
	}
	env, err := cellib.Env().Extend(declared...)
	require.NoError(t, err)
	expressions, err := os.ReadFile("testdata/expressions.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(expressions)) {
		t.Run(line, func(t *testing.T) { agree(t, env, strings.TrimSpace(line)) })
	}
}

func agree(t *testing.T, env *cel.Env, text string) {
	checked, issues := env.Compile(text)
	require.NoError(t, issues.Err())
	theirs, err := env.Program(checked)
	require.NoError(t, err)

	file, _ := lang.Parse("test.bdsl", []byte("`"+text+"`"))
	graph := &runtime.Graph{}
	var cache Cache
	cache.Begin(nil)
	c := New(graph, inputs{graph}, &cache)
	ours, err := c.Expression(file.Forms[0])
	require.NoError(t, err, text)
	c.Finish()

	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		values := madeUp(random)
		want, _, failure := theirs.Eval(values)
		got := graph.Frame(values).Eval(ours)
		if failure != nil {
			require.True(t, got.Failed(), "%s with %v gave %v, and not %v", text, values, got.CEL(), failure)
			require.NotNil(t, got.Fault().Place, text)
		} else {
			require.True(t, same(got.CEL(), want), "%s with %v gave %v, and not %v", text, values, got.CEL(), want)
		}
	}
}

func same(a, b ref.Val) bool {
	return a.Type().TypeName() == b.Type().TypeName() && types.Equal(a, b) == types.True
}
