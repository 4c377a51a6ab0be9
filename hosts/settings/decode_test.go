package settings

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSlipsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"{\n// why\n}":                "line 2 is not JSON: it can have no comments",
		"{\"quiet\": true,\n}":        "line 2 is not JSON: remove the comma before }",
		`{“quiet”: true}`:             `line 1 is not JSON: use plain double quotes (")`,
		"\xff\xfe{\x00}\x00":          "line 1 is not JSON: save the file as UTF-8",
		`{"quiet": true`:              "it ends before all its brackets and quotes are closed",
		"{}\n}, \"quiet\": true}":     "line 2 has more text after the last brace",
		`{"quiet": 1}`:                "quiet cannot be a JSON number",
		`[]`:                          "there is a JSON array in place of an object in braces",
		`{"hosts": {"pi": true}}`:     "in the section for pi: there is a JSON bool in place of an object in braces",
		`{"hosts": {"pi": {"x": 1}}}`: `in the section for pi: there is no setting "x"`,

		"{\"fail_closed\": true,\n\"fail_closed\": false}":        `line 2 gives "fail_closed" a second time`,
		"{\"hosts\": {\n\"pi\": {\"quiet\": true},\n\"pi\": {}}}": `line 3 gives "pi" a second time`,
	} {
		_, err := parse([]byte(text), "pi")
		assert.EqualError(t, err, want, text)
	}
}

func TestAKeyMayRecurInAnotherObject(t *testing.T) {
	s, err := parse([]byte(`{"serve_flags": ["a", "a"], "quiet": false, "hosts": {"pi": {"quiet": true}}}`), "pi")
	assert.NoError(t, err)
	assert.True(t, s.Quiet)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"fail_open": true, "timeout_ms": 100, "otel": {"OTEL_A": "b"}, "hosts": {"pi": {"fail_closed": true, "local_timeout_ms": 24900}}}`))
	f.Add([]byte(`{"dials": {"a": [1, {"b": null}]}, "prices": {"m": {"input": 1e9}}, "serve_flags": ["--no-inputs"]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := parse(text, "pi")
		if err != nil {
			require.NotContains(t, err.Error(), "Go ")
			return
		}
		require.True(t, json.Valid(text) || len(bytes.TrimSpace(text)) == 0, "part of it was passed over")
		require.False(t, s.FailOpen && s.FailClosed)
		require.Positive(t, min(s.Timeout(), s.LocalTimeout()))
		require.LessOrEqual(t, s.Timeout()+s.LocalTimeout(), longestWait)
	})
}
