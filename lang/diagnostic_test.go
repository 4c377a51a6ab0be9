package lang

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func spanOf(text, part string) Span {
	start := strings.Index(text, part)
	return Span{&File{Name: "a.bdsl", Text: text}, start, start + len(part)}
}

func TestCaretLinesUp(t *testing.T) {
	d := Errorf(spanOf("; one\n\t(日本 e\u0301 \x1b bad)\n", "bad"), "x", "no %s", "\x1b[2J")
	assert.Equal(t, "a.bdsl:2:11: no \\x1b[2J\n"+
		"        (日本 e\u0301 \\x1b bad)\n"+
		"                     ^~~", Diagnostics{d}.String())
}

func TestRenderingIsBounded(t *testing.T) {
	long := strings.Repeat("x", 1e5)
	ds := Diagnostics{}
	for range 60 {
		ds = append(ds, &Diagnostic{Span: spanOf(long+"bad"+long, "bad"), Warning: true, Message: long})
	}
	assert.False(t, ds.Failed())
	ds = append(ds, Errorf(Span{}, "x", "from nowhere"))
	assert.True(t, ds.Failed())

	text := ds.String()
	assert.Less(t, len(text), 100_000)
	assert.True(t, strings.HasPrefix(text, "from nowhere\na.bdsl:1:100001: warning: x"))
	assert.True(t, strings.HasSuffix(text, "^~~\nand 11 more"))
}

func TestJSON(t *testing.T) {
	out, err := json.Marshal(Errorf(spanOf("\n(é :wehn)", ":wehn"), "unknown-option", "no").Suggest("wehn", []string{"then", "when"}))
	require.NoError(t, err)
	assert.JSONEq(t, `{"file": "a.bdsl", "line": 2, "col": 4, "end": {"line": 2, "col": 9}, "severity": "error",
		"code": "unknown-option", "message": "no; did you mean \"when\"?", "fix": ":when"}`, string(out))
}

func TestFixReplacesOnlyTheName(t *testing.T) {
	d := Errorf(spanOf("(define harm-cots 1)", "(define harm-cots 1)"), "x", "no").Suggest("harm-cots", []string{"harm-cost"})
	assert.Contains(t, d.Message, "harm-cost")
	assert.Empty(t, d.Fix)
}

func TestNearest(t *testing.T) {
	names := []string{"harm-cost", "harm-response", "w-time", "pi", "ask"}
	for typed, want := range map[string]string{
		"harm-cots": "harm-cost", "HARM_COST": "harm-cost", "wtime": "w-time", "aks": "ask",
		"harm-cost": "", "p": "", "x": "", "patience": "", "": "",
	} {
		assert.Equal(t, want, Closest(typed, names), typed)
	}
}
