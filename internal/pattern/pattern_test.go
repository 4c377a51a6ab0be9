package pattern

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func expressions(depth int) *rapid.Generator[string] {
	atoms := rapid.SampledFrom([]string{
		"a", "b", "ab", "ks", "Ks", "é", " ", "-", `\n`, `\x{FFFD}`, ".", "(?s:.)", "[ab]", "[^a]", "[a-z]", "[Kk]", `\s`, `\w`,
		"^", "$", "(?m:^)", "(?m:$)", `\b`, `\B`, "",
	})
	if depth == 0 {
		return atoms
	}
	inner := expressions(depth - 1)
	return rapid.OneOf(atoms, rapid.Custom(func(t *rapid.T) string {
		form := rapid.SampledFrom([]string{
			"XY", "XY", "XYX", "X|Y", "(X|Y)", "(X)Y", "(?i:X)Y", "(?i:XY)", "(?:X)?Y", "X(?:Y)*", "(?:X)+?Y", "(?:X){2}Y", "X(?:Y){0,2}",
		}).Draw(t, "form")
		return strings.NewReplacer("X", inner.Draw(t, "x"), "Y", inner.Draw(t, "y")).Replace(form)
	}))
}

func texts() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{"a", "b", "ab", "A", "B", "ks", "Ks", "KS", "é", "É", " ", "-", "\n", "\xff", "\xc3", "z", "\u212a\u017f"})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 12), func(p []string) string { return strings.Join(p, "") })
}

func agree(t require.TestingT, exprs []string, text string) {
	var patterns []*Pattern
	for _, expr := range exprs {
		p, err := Compile(expr)
		require.NoError(t, err)
		patterns = append(patterns, p)
	}
	got := make([][][]int, len(exprs))
	for _, m := range NewSet(patterns...).FindAll(text) {
		got[m.Pattern] = append(got[m.Pattern], m.Index)
	}
	for i, p := range patterns {
		want := regexp.MustCompile(exprs[i]).FindAllStringSubmatchIndex(text, -1)
		require.Equal(t, want, got[i], "%q in %q", exprs[i], text)
		require.Equal(t, want != nil, p.MatchString(text), "%q in %q", exprs[i], text)
		for _, index := range want {
			held := slices.ContainsFunc(p.Literals(), func(l string) bool { return strings.Contains(text[index[0]:index[1]], l) })
			require.True(t, held || p.Literals() == nil, "%q in %q needs %q", exprs[i], text, p.Literals())
		}
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		exprs := rapid.SliceOfN(expressions(3), 1, 4).Draw(t, "expressions")
		for range 20 {
			agree(t, exprs, texts().Draw(t, "text"))
		}
		agree(t, exprs, strings.Repeat(texts().Draw(t, "repeated"), 40))
	})
}

func TestFindsAMatchAcrossAnyLaneOrBlock(t *testing.T) {
	p, err := Compile(`(?i)needle\d`)
	require.NoError(t, err)
	set, hay := NewSet(p), strings.Repeat(" ", blockSize+301)
	for at := range len(hay) {
		require.Equal(t, []Match{{0, []int{at, at + 7}}}, set.FindAll(hay[:at]+"Needle7"+hay[at:]))
	}
}

func TestAgreesWhereTheSieveGivesUp(t *testing.T) {
	var counting strings.Builder
	for i := range 2000 {
		counting.WriteString(strings.NewReplacer("0", "a", "1", "b").Replace(strconv.FormatInt(int64(i), 2)))
	}
	agree(t, []string{`ab[ab]*a[ab]{12}c`}, counting.String()+"abbbbbbbbbbbbc") // too many states
	agree(t, []string{`key(?:.*!)??`}, strings.Repeat("key", 500)+"!")          // too much to read
	agree(t, []string{`key.*?=(\d)`}, strings.Repeat("key ", 500)+"=1"+strings.Repeat("key ", 500))
}

func FuzzAgreesWithRegexp(f *testing.F) {
	f.Add(`(?i)\btoken\s*=(\w+)`, "a TO\u212aEN =b")
	f.Add(`(^|/)\.env$`, "x/.env")
	f.Add(`key\w*!`, strings.Repeat("key", 40)+"!")
	f.Fuzz(func(t *testing.T, expr, text string) {
		if _, err := regexp.Compile(expr); err != nil {
			_, ours := Compile(expr)
			require.Equal(t, err, ours)
			return
		}
		agree(t, []string{expr}, text)
	})
}

func TestLiterals(t *testing.T) {
	for expr, want := range map[string][]string{
		`mkfs[.]`:                 {"mkfs."},
		`\bgit\s.*--force\b`:      {"--force"},
		`(^|/)\.env$`:             {".env"},
		`\.(pem|key)$`:            {".key", ".pem"},
		`drop.*table|\w+truncate`: {"table", "truncate"},
		`(?i)rm`:                  {"RM", "Rm", "rM", "rm"},
		`(secret)?\w+`:            nil,
		`a|`:                      nil,
	} {
		p, err := Compile(expr)
		require.NoError(t, err)
		assert.Equal(t, want, p.Literals(), expr)
	}
}

func BenchmarkMatchString(b *testing.B) {
	const text = "cd /home/dev/app && go test ./internal/... -run TestStore -count=1 2>&1 | tail -20"
	for _, expr := range []string{`(^|/)\.env$`, `\bgit\s.*--force\b`, `(?i)\b(drop|truncate)\s+(table|database)\b`} {
		p, err := Compile(expr)
		require.NoError(b, err)
		for name, match := range map[string]func(string) bool{"pattern": p.MatchString, "regexp": regexp.MustCompile(expr).MatchString} {
			b.Run(name+" "+expr, func(b *testing.B) {
				for b.Loop() {
					match(text)
				}
			})
		}
	}
}

func TestFinderAgreesWithContains(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		short := texts().Filter(func(s string) bool { return s != "" && len(s) < 6 })
		literals := rapid.SliceOfN(short, 1, 8).Draw(t, "literals")
		text := strings.Repeat("-", rapid.IntRange(0, 2*blockSize).Draw(t, "padding")) + texts().Draw(t, "text")
		got := make([]bool, len(literals))
		NewFinder(literals).Find(text, func(i int) { got[i] = true })
		for i, literal := range literals {
			require.Equal(t, strings.Contains(text, literal), got[i], literal)
		}
	})
}
