package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// IsExport reports whether text is what bdsl log --evidence prints.
func IsExport(text []byte) bool {
	var first struct{ Key string }
	_ = json.NewDecoder(bytes.NewReader(text)).Decode(&first) // anything else has no key
	return first.Key != "" || len(bytes.TrimSpace(text)) == 0
}

// ReadExport returns the evidence in an export, or its first fault.
func ReadExport(text []byte) (all []engine.Evidence, err error) {
	for i, line := range bytes.Split(text, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var evidence engine.Evidence
		var counts struct{ Yes, No json.RawMessage } // a number would take null for 0
		if err := cmp.Or(json.Unmarshal(line, &evidence), json.Unmarshal(line, &counts)); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		} else if evidence.Key == "" || evidence.Belief == "" || !ValidCounts(evidence.Tally) ||
			string(counts.Yes) == "null" || string(counts.No) == "null" {
			return nil, fmt.Errorf("line %d: evidence needs a key, a belief, and counts that are neither negative nor null", i+1)
		}
		all = append(all, evidence)
	}
	return all, nil
}
