package skim

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDepthIgnoresStrings(t *testing.T) {
	assert.False(t, DeeperThan([]byte(`{"a":["[[[\"[[[", {}, {}, {}]}`), 3))
	assert.True(t, DeeperThan([]byte(`{"a\\":[[[]]]}`), 3))
}

func TestScalars(t *testing.T) {
	long := strings.Repeat(`\",}`, maxMember)
	for text, want := range map[string]string{
		`{"input":{"type":"x"}, "type" : "call"}`:      `{"type":"call"}`,
		`{"id":"a {,\"}","text":"` + long + `","n":1}`: `{"id":"a {,\"}","n":1}`,
		"\ufeff" + `{"shadow":true,"input":[[[[`:       `{"shadow":true}`,
		`{}`:                                           `{}`,
		`not JSON`:                                     `{}`,
	} {
		assert.Equal(t, want, string(Scalars(strings.NewReader(text))))
	}
}

func FuzzScalars(f *testing.F) {
	f.Add(`{"type":"call","input":{"a":[1,"}"]},"id":"\\\"","n":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		var whole map[string]any
		if json.Unmarshal([]byte(text), &whole) != nil || len(text) >= maxMember {
			return
		}
		var kept map[string]any
		require.NoError(t, json.Unmarshal(Scalars(strings.NewReader(text)), &kept))
		for name, value := range whole {
			switch value.(type) {
			case map[string]any, []any:
			default:
				assert.Equal(t, value, kept[name])
			}
		}
	})
}
