package lang

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var update = flag.Bool("update", false, "rewrite the expected layouts")

func TestLayout(t *testing.T) {
	const path = "testdata/format.txtar"
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	for i := 0; i < len(archive.Files); i += 2 {
		in, out := archive.Files[i], &archive.Files[i+1]
		formatted := requireFaithful(t, string(in.Data))
		if *update {
			out.Data = []byte(formatted)
			require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o644))
		}
		assert.Equal(t, string(out.Data), formatted, in.Name)
	}
}

// requireFaithful formats source, and checks that this keeps every token and comment in order and is final.
func requireFaithful(t require.TestingT, source string) string {
	file, ds := Parse("before", []byte(source))
	require.Empty(t, ds)
	formatted := layOut(file)
	again, ds := Parse("after", []byte(formatted))
	require.Empty(t, ds, formatted)
	require.Equal(t, outline(file.Forms), outline(again.Forms))
	require.Equal(t, commentsOf(file), commentsOf(again))
	require.Equal(t, withoutSpace(file.Text), withoutSpace(formatted))
	require.Equal(t, formatted, layOut(again))
	return formatted
}

func commentsOf(file *File) (comments []string) {
	for _, comment := range file.Comments {
		comments = append(comments, strings.TrimRightFunc(comment.Source(), isSpace))
	}
	return comments
}

func withoutSpace(text string) string { return strings.Join(strings.FieldsFunc(text, isSpace), "") }

func drawForms(t *rapid.T, depth int, atoms []string, space func() string) string {
	var out strings.Builder
	for range rapid.IntRange(0, 6).Draw(t, "items") {
		if depth > 0 && rapid.Bool().Draw(t, "list") {
			head := rapid.SampledFrom([]string{"", "define ", "let ", "list ", "cond ", "test ", "want ", "rule ", "a-rather-long-head "})
			out.WriteString("(" + head.Draw(t, "head") + drawForms(t, depth-1, atoms, space) + ")")
		} else {
			out.WriteString(rapid.SampledFrom(atoms).Draw(t, "atom"))
		}
		out.WriteString(space())
	}
	return out.String()
}

var oneLineAtoms = []string{"x", ":when", "007", "日本語", `"; ("`, "`f(')')`", strings.Repeat("word", 7), `"` + strings.Repeat("long ", 15) + `"`}

func TestFormatIsFaithful(t *testing.T) {
	atoms := append([]string{"`a &&  \n\n  b`", "\"\n(\""}, oneLineAtoms...)
	spaces := rapid.SampledFrom([]string{" ", " ", " ", "\t", "\r\n", "\n\n\n", "; a \n", "\n;; b\n", "\n\n  ; c\n\n", "\n  ;" + strings.Repeat(" d", 50) + "\n"})
	rapid.Check(t, func(t *rapid.T) {
		requireFaithful(t, drawForms(t, 4, atoms, func() string { return spaces.Draw(t, "space") }))
	})
}

func TestLineBreaksDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := drawForms(t, 4, oneLineAtoms, func() string { return "\n" })
		require.Equal(t, requireFaithful(t, strings.ReplaceAll(source, "\n", " ")), requireFaithful(t, source))
	})
}

func FuzzFormat(f *testing.F) {
	f.Add("; a\n(rule r ; b\n       ; c\n :when `x\ny`\n\n (let a 1 (let b \"2\" ())) ; d\n)")
	f.Fuzz(func(t *testing.T, source string) {
		if _, ds := Parse("f", []byte(source)); len(ds) == 0 {
			requireFaithful(t, source)
		}
	})
}

func TestFormatKeepsLineEnds(t *testing.T) {
	for source, want := range map[string]string{
		"(a  b)\r\n(c)":      "(a b)\r\n(c)\r\n",
		"\ufeff(a b)\r\n":    "\ufeff(a b)\r\n",
		"(a  b) ; caf\xe9\n": "(a  b) ; caf\xe9\n",
	} {
		formatted, _ := Format("f", []byte(source))
		assert.Equal(t, want, string(formatted))
	}
}
