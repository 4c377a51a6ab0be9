package legacy

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
)

// Whatever a file holds, its evidence can be stored, and no context of a counts file weighs more than the cap.
func FuzzRead(f *testing.F) {
	f.Add(`{"artifact": "warm", "features": [{"name": "tool-name"}], "contexts": [{"ctx": ["bash"], "n1": 30, "n0": 2}]}`)
	f.Add(`{"artifact": "warm", "features": ["tool-name"], "contexts": [{"ctx": ["bash"], "n1": 1e308, "n0": 1e308}]}`)
	f.Add(`{"artifact": "routing", "features": ["prompt-length"], "model_ids": ["a"], "per_model": [[{"ctx": ["short"], "n1": 1, "n0": 0}]]}`)
	f.Add(`{"schema":"credence-pi/v1","event":{"event_type":"tool-proposed","event_id":"a","features":{"tool-name":"exec"}}}
{"schema":"credence-pi/v1","event":{"event_type":"user-responded","in_response_to":"a","response":"no"}}
{"schema":"credence-pi/v1","event":{"event_type":"route-outcome","event_id":"b","model":"m","features":{"prompt-length":"short"},"human":true}}`)
	policy, faults := compiler.Compile(compiler.Sources{}, compiler.Options{})
	require.NotNil(f, policy, faults.String())
	f.Fuzz(func(t *testing.T, text string) {
		evidence, _, _ := Read([]byte(text), policy, CountsOptions{Cap: 10})
		for _, e := range evidence {
			_, err := json.Marshal(e)
			require.NoError(t, err)
			require.NotEmpty(t, e.Key)
			require.GreaterOrEqual(t, min(e.Yes, e.No), 0.0)
			require.LessOrEqual(t, e.Yes+e.No, 10+1e-9)
		}
	})
}
