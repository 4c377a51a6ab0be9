package wirejson

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

func TestAgreesWithEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reply := wire.Reply{
			Reason:   rapid.String().Draw(t, "reason"),
			Features: wire.FeaturesOf(rapid.MapOfN(rapid.String(), rapid.String(), 1, 40).Draw(t, "features")),
			EU:       rapid.MapOfN(rapid.String(), rapid.Float64(), 1, 3).Draw(t, "eu"),
		}
		want, err := json.Marshal(reply)
		require.NoError(t, err)
		got, err := Marshal(reply)
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got))
		var read wire.Reply
		require.NoError(t, Unmarshal(got, &read))
		assert.Equal(t, reply, read)
	})
}

func TestFeaturesOfOtherShapes(t *testing.T) {
	var reply wire.Reply
	assert.NoError(t, Unmarshal([]byte(`{"features":null}`), &reply))
	for _, features := range []string{`{"a":1}`, `{"a":{}}`, `{"a"`, `[]`} {
		assert.Error(t, Unmarshal([]byte(`{"features":`+features+`}`), &reply), features)
	}
}

// Only JSON is accepted, and what is accepted is stored and read back without a change.
func FuzzRead(f *testing.F) {
	f.Add(`{"type": "call", "session": "s", "tool": "Bash", "input": {"command": "ls", "n": [1e3, null]}, "features": {"b": "1", "a": "\ud800", "b": "2"}}`)
	f.Add(`{"type": "result", "time": "2026-01-02T03:04:05.6+07:00", "text": "\u0000", "action": "ask", "eu": {"ask": -0.5}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, values := range [][2]any{{new(wire.Event), new(wire.Event)}, {new(wire.Reply), new(wire.Reply)}} {
			if Read([]byte(text), values[0]) != nil {
				continue
			}
			require.True(t, json.Valid([]byte(strings.TrimPrefix(text, "\ufeff"))))
			stored, err := Marshal(values[0])
			require.NoError(t, err)
			require.NoError(t, Unmarshal(stored, values[1]))
			again, err := Marshal(values[1])
			require.NoError(t, err)
			require.JSONEq(t, string(stored), string(again))
		}
	})
}
