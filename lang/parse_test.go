package lang

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// outline shows a tree without its layout.
func outline(nodes []*Node) string {
	var parts []string
	for _, n := range nodes {
		switch n.Kind {
		case List:
			parts = append(parts, "("+outline(n.Items)+")")
		case Bad:
			parts = append(parts, "BAD")
		default:
			parts = append(parts, n.Source())
		}
	}
	return strings.Join(parts, " ")
}

func places(ds Diagnostics) string {
	var parts []string
	for _, d := range ds {
		line, col := d.Position()
		parts = append(parts, fmt.Sprintf("%d:%d %s", line, col, d.Code))
	}
	return strings.Join(parts, ", ")
}

func TestAtoms(t *testing.T) {
	for source, want := range map[string]Node{
		"-17":                  {Kind: Int, Int: -17},
		"+3":                   {Kind: Int, Int: 3},
		"010":                  {Kind: Int, Int: 10},
		"9007199254740993":     {Kind: Int, Int: 9007199254740993},
		"10000000000000000000": {Kind: Float, Float: 1e19},
		".5":                   {Kind: Float, Float: 0.5},
		"5.":                   {Kind: Float, Float: 5},
		"2.5E-2":               {Kind: Float, Float: 0.025},
		"-Inf":                 {Kind: Float, Float: math.Inf(-1)},
		"false":                {Kind: Bool},
		"-":                    {Kind: Symbol},
		"1e":                   {Kind: Symbol},
		"1_000":                {Kind: Symbol},
		"nan":                  {Kind: Symbol},
		"'x":                   {Kind: Symbol},
		"l’été":                {Kind: Symbol},
		`a"b`:                  {Kind: Symbol},
		":":                    {Kind: Symbol},
		":true":                {Kind: Symbol, Text: "true", Keyword: true},
		"\"a\\\n(;`“\"":        {Kind: String, Text: "a\\\n(;`“"},
		"`a == \")\"`":         {Kind: CEL, Text: `a == ")"`},
	} {
		file, ds := Parse("f", []byte(source))
		require.Empty(t, ds, source)
		want.Span = Span{file, 0, len(source)}
		if want.Text == "" {
			want.Text = source
		}
		assert.Equal(t, []*Node{&want}, file.Forms, source)
	}
}

func TestRecovery(t *testing.T) {
	for _, c := range []struct{ source, forms, problems string }{
		{"", "", ""},
		{"(+ 1 2; sum\n)()", "(+ 1 2) ()", ""},
		{"(a\u00a0b\u200b\tc)", "(a b c)", ""},
		{"(a\n(b)\n(c))", "(a (b) (c))", ""},
		{"(a (b)\n(c)\n(d", "(a (b)) (c) (d)", "1:1 unclosed-paren, 3:1 unclosed-paren"},
		{"(a (b\n(c))\n(d)", "(a (b (c))) (d)", "1:1 unclosed-paren"},
		{"(a \"x\n(y\"\n(b)", "(a \"x\n(y\") (b)", "1:1 unclosed-paren"},
		{"(a))\n(b)", "(a) (b)", "1:4 stray-paren"},
		{"(a \"x)\n(b \"y\")", `(a BAD) (b "y")`, "1:4 unclosed-string"},
		{"(a \"x\n  :b \"y z\")\n(c)", `(a BAD :b "y z") (c)`, "1:4 unclosed-string"},
		{"(a `x.\n(b `f(y)`)", "(a BAD) (b `f(y)`)", "1:4 unclosed-cel"},
		{"(é “x y” z)", "(é BAD z)", "1:4 curly-quote"},
		{"(a \"x y”)\n(b)", "(a BAD) (b)", "1:8 curly-quote"},
		{"(a \"caf\xe9\")", "(a \"caf\ufffd\")", "1:8 encoding"},
		{"(\x00a\x00)\x00", "", "1:1 encoding"},
		{"(a) " + strings.Repeat("(", 1e5), "(a)", "1:1005 too-deep"},
		{strings.Repeat(" ", MaxSize+1), "", "1:1 too-large"},
	} {
		file, ds := Parse("f", []byte(c.source))
		assert.Equal(t, c.forms, outline(file.Forms), "%.40q", c.source)
		assert.Equal(t, c.problems, places(ds), "%.40q", c.source)
	}
}

func TestSavedAnyWay(t *testing.T) {
	const clean = "; café\n(define a \"x\ny\")\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, saved := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), utf16} {
		file, ds := Parse("f", []byte(saved))
		assert.Empty(t, ds)
		assert.Equal(t, clean, file.Text)
		assert.Equal(t, "; café", file.Comments[0].Source())
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"(a :b 1.5 \"c\" `d`) ; e", "(a\n(b \"c)\n(d “e”))", "\xff\xfe(\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		file, ds := Parse("f", src)
		requireNested(t, file.Forms, 0, len(file.Text))
		require.NotContains(t, places(ds), "syntax", "the grammar must accept every file")
		require.NotContains(t, ds.String(), "\x1b")
	})
}

func requireNested(t *testing.T, nodes []*Node, start, end int) {
	for _, n := range nodes {
		require.True(t, start <= n.Start && n.Start < n.End && n.End <= end)
		requireNested(t, n.Items, n.Start+1, n.End)
		start = n.End
	}
}

func BenchmarkParse10000Lines(b *testing.B) {
	src := []byte(strings.Repeat("; Calls that reach production.\n(feature touches-prod\n"+
		"  (cases (yes `call.commands.exists(c, c.name == 'kubectl')`)\n         (no else))\n  :informs unsafe)\n", 2000))
	b.SetBytes(int64(len(src)))
	b.ReportAllocs()
	for b.Loop() {
		_, _ = Parse("f", src)
	}
}
