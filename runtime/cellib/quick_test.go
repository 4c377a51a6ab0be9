package cellib

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/stretchr/testify/require"
)

func TestQuickRegexAgreesWithCEL(t *testing.T) {
	expressions := []string{"", "a*", `\b[0-9]+\b`, `^ab|:.*`, `key=(\S*)`, `(a)|b`, `(a)(b)?`, `(?i)KEY\b`, `(?m)^ab.*$`, `(?s)\n-.*`, `é.`, "("}
	replacements := []string{"", "N", `\0`, `\1`, `\2`, `\\`, `\`, `\x`, `<\1>`}
	pieces := []string{"a", "b", "ab", " ", "\n", "-", ":", "key", "=", "12", "é", "zzzzzzzz"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"regex.extractAll", "regex.replace"} {
		bindings, err := Env().Functions()[name].Bindings()
		require.NoError(t, err)
		standard := func(args ...ref.Val) ref.Val {
			if len(args) == 2 {
				return bindings[0].Binary(args[0], args[1])
			}
			return bindings[len(bindings)-1].Function(args...)
		}
		for range 3000 {
			var text strings.Builder
			for range random.IntN(80) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			args := []ref.Val{types.String(text.String()), types.String(expressions[random.IntN(len(expressions))])}
			if name == "regex.replace" {
				args = append(args, types.String(replacements[random.IntN(len(replacements))]))
			}
			want, got := standard(args...), Quicken(name, standard)(args...)
			require.True(t, types.IsError(want) && types.IsError(got) || want.Equal(got) == types.True, "%s%q: %v, not %v", name, args, got, want)
		}
	}
}
