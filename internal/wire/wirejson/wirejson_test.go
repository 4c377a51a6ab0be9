package wirejson

import (
	"encoding/json"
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
