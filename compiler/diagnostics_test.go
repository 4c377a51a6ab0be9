package compiler_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
)

var cache compiler.Cache

func folder(policy string) compiler.Sources {
	return compiler.Sources{Files: map[string][]byte{"p.bdsl": []byte(policy)}}
}

// Each chunk of the file is a policy. A comment `; ^ TEXT` puts an expected diagnostic under its column.
func TestDiagnostics(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/diagnostics.txt")
	require.NoError(t, err)
	marker := regexp.MustCompile(`^(; *)\^ (.*)`)
	for chunk := range strings.SplitSeq(string(text), "\n---\n") {
		title, _, _ := strings.Cut(strings.TrimPrefix(chunk, ";; "), "\n")
		t.Run(title, func(t *testing.T) {
			var want []string
			subject := 0
			for i, line := range strings.Split(chunk, "\n") {
				if m := marker.FindStringSubmatch(line); m != nil {
					want = append(want, fmt.Sprintf(`^p\.bdsl:%d:%d: .*%s`, subject, len(m[1])+1, regexp.QuoteMeta(m[2])))
				} else {
					subject = i + 1
				}
			}
			_, got := compiler.Compile(folder(chunk), compiler.Options{Cache: &cache})
			require.Len(t, got, len(want), got.String())
			for i := range want {
				assert.Regexp(t, want[i], got[i].Error())
			}
		})
	}
}

func TestFixesReplaceTheirSpan(t *testing.T) {
	policy := "(define harm-cots 2)\n(rule r :then blok :when `'é' == call.tol && dials['harm-cst'] > 1.0 && call.commands.exists(c, c.nam == '')`)"
	for range 10 {
		compiled, found := compiler.Compile(folder(policy), compiler.Options{Cache: &cache})
		if compiled != nil {
			assert.Equal(t, "(define harm-cost 2)\n(rule r :then block :when `'é' == call.tool && dials['harm-cost'] > 1.0 && call.commands.exists(c, c.name == '')`)", policy)
			return
		}
		require.NotEmpty(t, found[0].Fix, found.String())
		policy = policy[:found[0].Start] + found[0].Fix + policy[found[0].End:]
	}
	t.Fatal("the fixes did not converge:", policy)
}

func TestRunawaysAreRefused(t *testing.T) {
	t.Parallel()
	var chain, features strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&chain, "(define v%d v%d)\n", i, i+1)
	}
	for i := range 17 {
		fmt.Fprintf(&features, "(feature f%d (cases (yes `call.tool == 't%[1]d'`) (no else)) :informs b)\n", i)
	}
	doubling := "(fragment f0 ((s string)) `s == 'a'`)\n"
	for i := range 40 {
		doubling += fmt.Sprintf("(fragment f%d ((s string)) `f%d(s) || !f%[2]d(s)`)\n", i+1, i)
	}
	for policy, message := range map[string]string{
		chain.String() + "(define v5000 1)":                                                  "each need the next",
		features.String() + "(belief b)":                                                     "more than 16 features",
		"(define w ((lambda (f) (f f)) (lambda (f) (f f))))":                                 "nests more than",
		"(define c `" + strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000) + "`)":   "recursion",
		"(define c `lists.range(9999).map(a, lists.range(9999).map(b, lists.range(9999)))`)": "too long",
		doubling + "(rule r :then ask :when `call.paths.exists(p, f40(p))`)":                 "too large",
	} {
		_, found := compiler.Compile(folder(policy), compiler.Options{Cache: &cache})
		assert.Contains(t, found.String(), message)
	}
}

func TestAbsurdCountsAreRefused(t *testing.T) {
	sources := folder(`(belief b :counts "b.counts.json")`)
	sources.Files["b.counts.json"] = []byte(`{"counts": [{"n1": 1e300}]}`)
	_, found := compiler.Compile(sources, compiler.Options{Cache: &cache})
	assert.Contains(t, found.String(), "past their limit")
}

func FuzzCompile(f *testing.F) {
	text, err := os.ReadFile("testdata/diagnostics.txt")
	require.NoError(f, err)
	for chunk := range strings.SplitSeq(string(text), "\n---\n") {
		f.Add(chunk)
	}
	example, err := os.ReadFile("../examples/night-shift/policy.bdsl")
	require.NoError(f, err)
	f.Add(string(example))
	f.Fuzz(func(t *testing.T, policy string) {
		compiled, found := compiler.Compile(folder(policy), compiler.Options{Cache: &cache})
		require.Equal(t, found.Failed(), compiled == nil, found.String())
		if compiled != nil {
			require.NotNil(t, compiled.ToolCall)
			require.NotNil(t, compiled.DefaultProfile)
			require.NotNil(t, compiled.CallIdentity)
		}
	})
}
