package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSlipsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"{\n// why\n}":                "line 2 is not JSON: it can have no comments",
		"{\"quiet\": true,\n}":        "line 2 is not JSON: remove the comma before }",
		`{“quiet”: true}`:             `line 1 is not JSON: use plain double quotes (")`,
		"\xff\xfe{\x00}\x00":          "line 1 is not JSON: save the file as UTF-8",
		`{"quiet": true`:              "it ends before all its brackets and quotes are closed",
		`[]`:                          "the settings must be an object in braces, not a JSON array",
		`{"hosts": {"pi": true}}`:     "in the section for pi: the settings must be an object in braces, not a JSON bool",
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
