package jsonedit

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func edited(t require.TestingT, text string, edit func(*Document)) string {
	d, err := Parse([]byte(text))
	require.NoError(t, err)
	edit(d)
	result, err := d.Bytes()
	require.NoError(t, err)
	return string(result)
}

func TestAddingFollowsTheLayoutAndDeletingUndoesIt(t *testing.T) {
	for before, after := range map[string]string{
		"{}\n":                        "{\n  \"p\": [\n    \"x\"\n  ]\n}\n",
		`{"a":1}`:                     `{"a":1, "p": ["x"]}`,
		`{p: ['é', /* , */]}`:         `{p: ['é', /* , */ "x",]}`,
		"{\n\ta: 1 // one\n}":         "{\n\ta: 1, // one\n\t\"p\": [\n\t\t\"x\"\n\t]\n}",
		"{\n  // nothing yet\n}":      "{\n  // nothing yet\n  \"p\": [\n    \"x\"\n  ]\n}",
		"\ufeff{\r\n a: '//',\r\n}":   "\ufeff{\r\n a: '//',\r\n \"p\": [\r\n  \"x\"\r\n ],\r\n}",
		`{"p": [1], "\u0070": ["y"]}`: `{"p": [1], "\u0070": ["y", "x"]}`,
	} {
		assert.Equal(t, after, edited(t, before, func(d *Document) { d.Append("x", "p") }))
		assert.Equal(t, before, edited(t, after, func(d *Document) { d.Delete("p", len(d.At("p").List())-1) }))
	}
}

func TestDeletingKeepsTheEndOfAComment(t *testing.T) {
	assert.Equal(t, "{a: 1 // one\n}", edited(t, "{a: 1, // one\nb: 2}", func(d *Document) { d.Delete("b") }))
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	for _, text := range []string{`[]`, `{`, `{"a" 1}`, `{"a": 1 "b": 2}`, `{"a": "x}`, `{,}`, `{} {}`, `{/* a}`, `{a:` + strings.Repeat("[", 1e6)} {
		_, err := Parse([]byte(text))
		assert.Error(t, err, "%.20s", text)
	}
	d, err := Parse([]byte(`{"a": 1}`))
	require.NoError(t, err)
	d.Set(true, "a", "b")
	_, err = d.Bytes()
	assert.Error(t, err)
}

func TestEditsAgreeWithEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object := rapid.MapOf(rapid.String(), rapid.SliceOfN(rapid.String(), 1, 3)).Draw(t, "object")
		text, err := json.MarshalIndent(object, "", rapid.SampledFrom([]string{"", " ", "\t"}).Draw(t, "indent"))
		require.NoError(t, err)
		key, value := rapid.String().Draw(t, "key"), rapid.String().Draw(t, "value")

		added := edited(t, string(text), func(d *Document) { d.Append(value, key) })
		object[key] = append(object[key], value)
		var got map[string][]string
		require.NoError(t, json.Unmarshal([]byte(added), &got))
		require.Equal(t, object, got)
		require.Equal(t, string(text), edited(t, added, func(d *Document) { d.Delete(key, len(object[key])-1) }))
	})
}

func FuzzEdit(f *testing.F) {
	f.Add(`{"a": [1, {"b": "c"}], "d": {}}`, "a")
	f.Add("\ufeff{ // one\r\n a: ['é', /* , */],\r\n b: 2 // two\r\n}", "b")
	f.Fuzz(func(t *testing.T, text, key string) {
		d, err := Parse([]byte(text))
		var want map[string]json.RawMessage
		isJSON := json.Unmarshal([]byte(text), &want) == nil && want != nil
		if err != nil {
			require.False(t, isJSON && !strings.Contains(err.Error(), "nesting"), err)
			return
		} else if !utf8.ValidString(key + text) {
			return
		}
		names := d.At().Names()
		set := edited(t, text, func(d *Document) { d.Set("x", key) })
		deleted := edited(t, set, func(d *Document) {
			require.Equal(t, "x", d.At(key).Text())
			for d.At(key) != nil {
				d.Delete(key)
			}
			require.ElementsMatch(t, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == key }), d.At().Names())
		})
		if isJSON {
			var got map[string]json.RawMessage
			require.NoError(t, json.Unmarshal([]byte(deleted), &got), deleted)
			delete(want, key)
			require.Equal(t, want, got)
		}
		if !slices.Contains(names, key) && strings.TrimFunc(text, isSpace) != "" {
			require.Equal(t, strings.Join(strings.FieldsFunc(text, isSpace), ""), strings.Join(strings.FieldsFunc(deleted, isSpace), ""), "a comment was lost")
		}
	})
}
